"""Write the typology for later use, and its section of the report."""

from analysis_lib.study.jobs import job
from analysis_lib.study.stages.findings import load_findings
from analysis_lib.study.stages.typology import write_typology
from analysis_lib.study.store import save

with job(snakemake) as (inputs, settings, outputs):
    section = write_typology(load_findings(inputs), settings, outputs.typology, outputs.closeness)
    save(outputs.sections, [section])
