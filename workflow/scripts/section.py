"""Write the sections of one part of the report."""

from analysis_lib.study.jobs import job, module_of
from analysis_lib.study.stages.findings import load_findings
from analysis_lib.study.store import save

with job(snakemake) as (inputs, settings, outputs):
    save(outputs.sections, module_of(settings).sections(load_findings(inputs), settings))
