"""Write the matrix of one distance."""

from analysis_lib.study.jobs import job
from analysis_lib.study.stages.distances import write_distances
from analysis_lib.study.store import load

with job(snakemake) as (inputs, settings, outputs):
    write_distances(load(inputs.sample), settings, inputs.blocks, outputs.matrix, outputs.record)
