"""A dataset's report, and its figures and tables as files."""

from pathlib import Path
from typing import Any

from analysis_lib.data.files.csv_output import write_csv
from analysis_lib.report.blocks import Figure, Portraits, Section, Table, walk
from analysis_lib.report.conclusion import conclusion
from analysis_lib.report.data import data_section
from analysis_lib.report.findings import Findings
from analysis_lib.report.methods import methods_section
from analysis_lib.report.pages import joined, report_page
from analysis_lib.report.settings import settings_section
from analysis_lib.study.jobs import Settings, replacing
from analysis_lib.study.ownership import record_drawn


def write_report(
    findings: Findings,
    parts: list[Section],
    records: list[dict[str, Any]],
    settings: Settings,
    page: Path,
) -> None:
    """Add the sections that every report has to those of the parts, and write it all."""
    config, fitted = settings["config"], [record["fitted"] for record in records]
    portraits = next((block for block in walk(parts) if isinstance(block, Portraits)), None)
    sections = joined(
        [
            conclusion(findings, portraits, config["choose"]),
            data_section(findings, config),
            *parts,
            methods_section(findings, settings, fitted),
            settings_section(findings, settings, fitted),
        ]
    )
    _write_files(sections, page.parent)
    heading = {key: settings[key] for key in ("title", "dataset")}
    html = report_page(sections, heading | {"description": config["description"]})
    page.write_text(html, encoding="utf-8")


def _write_files(sections: list[Section], folder: Path) -> None:
    """Write figures and tables, and remove those of an earlier report, but nobody else's files."""
    files: dict[str, Figure | Table] = {}
    for block in walk(sections):
        if isinstance(block, Figure):
            files[f"figures/{block.name}.svg"] = block
        elif isinstance(block, Table):
            files[f"tables/{block.name}.csv"] = block
    record_drawn(folder, files)
    for name, block in files.items():
        with replacing(folder / name) as draft:
            if isinstance(block, Figure):
                draft.write_text(block.svg, encoding="utf-8")
            else:
                write_csv(draft, block.columns, block.rows)
