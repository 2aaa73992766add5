"""Write how well the sweep separates the data, and some datasets without types."""

from analysis_lib.study.jobs import job
from analysis_lib.study.stages.validate import draw_nulls
from analysis_lib.study.store import load, save

with job(snakemake) as (inputs, settings, outputs):
    save(outputs.evidence, draw_nulls(load(inputs.sample).data, settings))
