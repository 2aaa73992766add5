"""Write the chosen solution."""

from analysis_lib.study.jobs import job
from analysis_lib.study.stages.choose import choose_solution
from analysis_lib.study.stages.findings import load_attributes, load_evidence, space_finder
from analysis_lib.study.store import load, save

with job(snakemake) as (inputs, settings, outputs):
    sample, runs = load(inputs.sample), [load(path) for path in inputs.runs]
    attributes, find_space = load_attributes(inputs), space_finder(sample, inputs)
    choice = choose_solution(sample, runs, attributes, find_space, settings, load_evidence(inputs))
    save(outputs.choice, choice)
