"""Write one algorithm's solutions on one distance."""

from analysis_lib.study.jobs import job
from analysis_lib.study.stages.cluster import run_algorithm
from analysis_lib.study.stages.distances import load_space
from analysis_lib.study.store import load, save

with job(snakemake) as (inputs, settings, outputs):
    sample = load(inputs.sample)
    space = load_space(sample, inputs.matrix, inputs.record)
    batches = [load(path) for path in inputs.batches]
    save(outputs.solutions, run_algorithm(sample, space, batches, settings))
