"""The parts of the report by name. Planning needs no figure, so each is imported as it is drawn."""

from collections.abc import Callable
from typing import Any

from analysis_lib.publishing import Files
from analysis_lib.report.blocks import Section, figures_in
from analysis_lib.report.exports import content_file
from analysis_lib.report.findings import Findings, Provenance
from analysis_lib.reuse.stored import StoredResult
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sweep import Sweep


def _writer_of(part: str) -> Callable[[Findings, Any], list[Section]]:
    """Return the function that writes a part, from the findings and the dataset's settings."""
    sections: Callable[[Findings, Any], list[Section]]
    match part:
        case "sequences":
            from analysis_lib.report.sequences.overview import sections
        case "description":
            from analysis_lib.report.sequences.description import sections
        case "clusters":
            from analysis_lib.report.tables.clusters import sections
        case "variables":
            from analysis_lib.report.tables.variables import sections
        case "axes":
            from analysis_lib.report.tables.factorial import sections
        case "counts":
            from analysis_lib.report.tables.counts import sections
        case "matrix":
            from analysis_lib.report.matrix import sections
        case "criteria":
            from analysis_lib.report.criteria import sections
        case "samples":
            from analysis_lib.report.clara import sections
        case "strategy":
            from analysis_lib.report.molliere.section import sections
        case "mixture":
            from analysis_lib.report.tables.mixture import sections
        case "memberships":
            from analysis_lib.report.fuzzy import sections
        case "rules":
            from analysis_lib.report.rules import sections
        case "questions":
            from analysis_lib.report.typing_tool import sections
        case "covariates":
            from analysis_lib.report.covariates.section import sections
        case "effects":
            from analysis_lib.report.effects.section import sections
        case "estimates":
            from analysis_lib.report.estimates import sections
        case "validation":
            from analysis_lib.report.validation.section import sections
    return sections


def sections_of(part: str, findings: Findings, settings: DatasetSettings) -> list[Section]:
    """Write a part of the report. Its figures keep their canvases."""
    from analysis_lib.report.cluster_names import name_clusters_in

    sections = _writer_of(part)(findings, settings)
    if part != "strategy":  # whose clusters are those of its own algorithms
        name_clusters_in(sections, findings.chosen)
    return sections


def draw_part(
    part: str, findings: Findings, settings: DatasetSettings, formats: list[str]
) -> list[Section]:
    """Return a part's sections ready to store, with their figures in every format asked for."""
    sections = sections_of(part, findings, settings)
    for section in sections:
        section.part = part
    for figure in figures_in(sections):
        figure.render(formats)
    return sections


def write_report(
    findings: Findings,
    settings: DatasetSettings,
    sweep: Sweep,
    provenance: Provenance,
    stored: StoredResult,
    parts: list[list[Section]],
) -> Files:
    """Return the page, and each of its figures and tables as a file."""
    from analysis_lib.report.document import report_files

    sections = [section for part in parts for section in part]
    return report_files(findings, settings, sweep, provenance, stored, sections)


def write_index(summaries: list[dict[str, Any]], title: str, seed: int) -> Files:
    """Return the study's front page."""
    from analysis_lib.report.pages import index_page

    return {"index.html": content_file(index_page(summaries, title, seed))}
