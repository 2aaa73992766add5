"""Write some columns of a large matrix."""

from analysis_lib.study.jobs import job
from analysis_lib.study.stages.distances import write_block
from analysis_lib.study.store import load

with job(snakemake) as (inputs, settings, outputs):
    write_block(load(inputs.sample), settings, outputs.block)
