"""A dataset's whole report, and its figures and tables as files."""

import json

from analysis_lib.publishing import Files
from analysis_lib.report.blocks import Downloads, Order, Section, Tabulation, Text, figures_in, walk
from analysis_lib.report.conclusion import conclusion
from analysis_lib.report.data import data_section
from analysis_lib.report.exports import PARTS_FILE, content_file, table_file
from analysis_lib.report.findings import Findings, Provenance
from analysis_lib.report.methods import methods_section
from analysis_lib.report.pages import joined, report_page
from analysis_lib.report.portraits import Portraits
from analysis_lib.report.reuse import reuse_section
from analysis_lib.report.settings import settings_section
from analysis_lib.report.workbook.book import write_workbook
from analysis_lib.reuse.stored import StoredResult
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sweep import Sweep


def report_sections(
    findings: Findings,
    settings: DatasetSettings,
    sweep: Sweep,
    provenance: Provenance,
    stored: StoredResult,
    drawn: list[Section],
) -> list[Section]:
    """Add the sections that every report has to those that were drawn."""
    portraits = next(block for block in walk(drawn) if isinstance(block, Portraits))
    sections = [
        *conclusion(findings, portraits, settings.choose),
        data_section(findings, settings),
        *drawn,
        reuse_section(stored.recovered, stored.prototype, findings.dataset.imputed is not None),
        methods_section(findings, settings, sweep),
        settings_section(findings, settings, sweep, provenance),
    ]
    return joined([*sections, downloads_section(sections)])


def downloads_section(sections: list[Section]) -> Section:
    unshown = [x for x in walk(sections) if isinstance(x, Tabulation) and not x.most_shown]
    text = Text("The tables that this page does not show. Any other has a link in its caption.")
    return Section("downloads", "More tables", Order.SETTINGS + 1, [text, Downloads(unshown)])


def block_files(sections: list[Section]) -> Files:
    """Return each figure and each table as a file."""
    files = {}
    for figure in figures_in(sections):
        for suffix, content in figure.files.items():
            files[f"figures/{figure.name}.{suffix}"] = content_file(content)
    for table in (block for block in walk(sections) if isinstance(block, Tabulation)):
        files[f"tables/{table.name}.csv"] = table_file(table)
    return files


def report_files(
    findings: Findings,
    settings: DatasetSettings,
    sweep: Sweep,
    provenance: Provenance,
    stored: StoredResult,
    drawn: list[Section],
) -> Files:
    sections = report_sections(findings, settings, sweep, provenance, stored, drawn)
    in_order = sorted(drawn, key=lambda section: section.order)
    parts = {figure.name: each.part for each in in_order for figure in figures_in([each])}
    files = {PARTS_FILE: content_file(json.dumps(parts))} | block_files(sections)
    title = provenance.title
    files["tables.xlsx"] = lambda path: write_workbook(path, findings, settings, title, sections)
    heading = {"title": title, "dataset": provenance.name}
    page = report_page(sections, heading | {"description": settings.description})
    return files | {"report.html": content_file(page)}
