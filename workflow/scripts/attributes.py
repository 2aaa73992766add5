"""Write a dataset's ids and covariates."""

from analysis_lib.study.jobs import job, module_of
from analysis_lib.study.stages.read import read_attributes
from analysis_lib.study.store import save

with job(snakemake) as (inputs, settings, outputs):
    save(outputs.attributes, read_attributes(module_of(settings).read_rows(settings), settings))
