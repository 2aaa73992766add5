"""Write how well the chosen clusters come back in resamples."""

from analysis_lib.study.jobs import job
from analysis_lib.study.stages.validate import resample
from analysis_lib.study.store import load, save

with job(snakemake) as (inputs, settings, outputs):
    sample, choice = load(inputs.sample), load(inputs.choice)
    design = (
        load(inputs.attributes[0]).design.strata_and_units(sample.used) if inputs.attributes else ()
    )
    save(outputs.stability, resample(sample.data, choice.solution, settings, *design))
