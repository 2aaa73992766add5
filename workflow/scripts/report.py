"""Write a dataset's report, with its figures and tables."""

from analysis_lib.study.jobs import job
from analysis_lib.study.stages.findings import load_findings
from analysis_lib.study.stages.report import write_report
from analysis_lib.study.store import load

with job(snakemake) as (inputs, settings, outputs):
    sections = [section for path in [*inputs.sections, inputs.reuse] for section in load(path)]
    records = [load(path) for path in inputs.records]
    write_report(load_findings(inputs), sections, records, settings, outputs.page)
