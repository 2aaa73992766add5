"""Write the study's front page."""

import json
from pathlib import Path

from analysis_lib.report.pages import index_page
from analysis_lib.study.jobs import job

with job(snakemake) as (inputs, settings, outputs):
    summaries = [json.loads(Path(path).read_bytes()) for path in inputs.summaries]
    outputs.page.write_text(index_page(summaries, settings), encoding="utf-8")
