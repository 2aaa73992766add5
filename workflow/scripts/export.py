"""Write the memberships, the quality of all solutions, and the summary."""

from analysis_lib.study.jobs import job
from analysis_lib.study.stages.export import export
from analysis_lib.study.stages.findings import load_findings

with job(snakemake) as (inputs, settings, outputs):
    export(load_findings(inputs), settings, outputs)
