"""Write the chosen solution."""

from analysis_lib.study.jobs import job
from analysis_lib.study.stages.choose import choose_solution
from analysis_lib.study.store import load, save

with job(snakemake) as (inputs, settings, outputs):
    runs = [load(path) for path in inputs.runs]
    attributes = load(inputs.attributes[0]) if inputs.attributes else None
    save(outputs.choice, choose_solution(load(inputs.sample), runs, attributes, settings))
