"""Gather what a job was given of a dataset's findings."""

from collections.abc import Callable
from typing import Any

from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.distances.space import Space
from analysis_lib.report.findings import Findings
from analysis_lib.study.stages.distances import load_space
from analysis_lib.study.store import load
from analysis_lib.validation.evidence import Evidence


def load_attributes(inputs: Any) -> Attributes | None:
    return load(inputs.attributes[0]) if inputs.get("attributes") else None


def load_evidence(inputs: Any) -> Evidence | None:
    return Evidence.joined([load(path) for path in inputs.nulls]) if inputs.get("nulls") else None


def space_finder(sample: Dataset, inputs: Any) -> Callable[[str], Space]:
    """Return a function that loads a distance by name, from a job's `records` and `matrices`."""

    def find(name: str) -> Space:
        files = zip(inputs.matrices, inputs.records, strict=True)
        matrix, record = next(pair for pair in files if load(pair[1])["settings"]["name"] == name)
        return load_space(sample, matrix, record)

    return find


def load_findings(inputs: Any) -> Findings:
    """Read the sample, the runs and the choice, and whatever else the job has."""
    sample, runs = load(inputs.sample), [load(path) for path in inputs.runs]
    return Findings(
        sample,
        runs,
        load(inputs.choice),
        load_attributes(inputs),
        space_finder(sample, inputs),
        load_evidence(inputs),
        load(inputs.stability[0]) if inputs.get("stability") else None,
        is_validated=bool(inputs.get("stability")),
    )
