"""Write the sections of one part of the report."""

from analysis_lib.study.jobs import job
from analysis_lib.study.stages.sections import rendered_sections
from analysis_lib.study.store import save

with job(snakemake) as (inputs, settings, outputs):
    save(outputs.sections, rendered_sections(inputs, settings))
