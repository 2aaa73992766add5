"""Gather what a job was given of a dataset's findings."""

from typing import Any

from analysis_lib.report.findings import Findings
from analysis_lib.study.store import load


def load_findings(inputs: Any) -> Findings:
    """Read the sample, the runs and the choice, and the attributes if the job has them."""
    attributes = inputs.get("attributes")
    return Findings(
        load(inputs.sample),
        [load(path) for path in inputs.runs],
        load(inputs.choice),
        load(attributes if isinstance(attributes, str) else attributes[0]) if attributes else None,
    )
