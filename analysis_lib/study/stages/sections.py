"""One part of the report, drawn for the page or drawn again for a notebook."""

from pathlib import Path
from typing import Any

from analysis_lib.report.blocks import Section, figures_in
from analysis_lib.study.jobs import Settings, module_of
from analysis_lib.study.stages.findings import load_findings

ORIGINS_FILE = ".origins.json"
"""Beside a report: the figures of each section, with the inputs and the settings that drew them."""


class _Inputs(dict[str, Any]):
    """A job's files, by key or by attribute, as Snakemake gives them."""

    __getattr__ = dict.__getitem__


def rendered_sections(inputs: Any, settings: Settings) -> list[Section]:
    """Return a part's sections ready to store, with their figures in every format asked for."""
    sections = _sections(inputs, settings)
    for section in sections:
        section.origin = {"inputs": _paths(inputs, Path()), "settings": settings}
    for figure in figures_in(sections):
        figure.render(settings["figures"])
    return sections


def live_sections(origin: dict[str, Any], output: Path) -> list[Section]:
    """Write a part again from the work stored in `output`. Its figures keep their canvases."""
    return _sections(_Inputs(_paths(origin["inputs"], output)), origin["settings"])


def _sections(inputs: Any, settings: Settings) -> list[Section]:
    return module_of(settings).sections(load_findings(inputs), settings)


def _paths(inputs: Any, folder: Path) -> dict[str, str | list[str]]:
    return {
        name: str(folder / given) if isinstance(given, str) else [str(folder / x) for x in given]
        for name, given in inputs.items()
    }
