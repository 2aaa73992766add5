"""Write a dataset's cases."""

from analysis_lib.study.jobs import job, module_of
from analysis_lib.study.store import save

with job(snakemake) as (inputs, settings, outputs):
    reader = module_of(settings)
    save(outputs.sample, reader.read_sample(reader.read_rows(settings), settings))
