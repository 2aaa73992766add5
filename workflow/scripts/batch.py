"""Write the medoids of some of CLARA's samples."""

from analysis_lib.clustering.clara import sample_medoids
from analysis_lib.study.jobs import job
from analysis_lib.study.stages.distances import load_space
from analysis_lib.study.store import load, save

with job(snakemake) as (inputs, settings, outputs):
    space = load_space(load(inputs.sample), inputs.matrix, inputs.record)
    samples, size, seed = range(*settings["samples"]), settings["size"], settings["seed"]
    save(outputs.medoids, sample_medoids(space, settings["ks"], samples, size, seed))
