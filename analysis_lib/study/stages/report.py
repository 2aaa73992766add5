"""A dataset's report, and its figures and tables as files."""

import json
from pathlib import Path
from typing import Any

from analysis_lib.data.files.csv_output import write_csv
from analysis_lib.report.blocks import Portraits, Section, Tabulation, figures_in, walk
from analysis_lib.report.conclusion import conclusion
from analysis_lib.report.data import data_section
from analysis_lib.report.findings import Findings
from analysis_lib.report.methods import methods_section
from analysis_lib.report.pages import joined, report_page
from analysis_lib.report.settings import settings_section
from analysis_lib.study.jobs import Settings, replacing
from analysis_lib.study.ownership import record_drawn
from analysis_lib.study.stages.sections import ORIGINS_FILE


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
    _write_files(sections, _origins(parts), page.parent)
    heading = {key: settings[key] for key in ("title", "dataset")}
    html = report_page(sections, heading | {"description": config["description"]})
    page.write_text(html, encoding="utf-8")


def _origins(parts: list[Section]) -> list[dict[str, Any]]:
    return [
        {"figures": [figure.name for figure in figures], **section.origin}
        for section in sorted(parts, key=lambda section: section.order)
        if (figures := figures_in([section]))
    ]


def _write_files(sections: list[Section], origins: list[dict[str, Any]], folder: Path) -> None:
    """Write figures and tables, and remove those of an earlier report, but nobody else's files."""
    files: dict[str, Tabulation | bytes] = {ORIGINS_FILE: json.dumps(origins).encode()}
    for figure in figures_in(sections):
        files |= {f"figures/{figure.name}.{kind}": x.tobytes() for kind, x in figure.files.items()}
    files |= {f"tables/{x.name}.csv": x for x in walk(sections) if isinstance(x, Tabulation)}
    record_drawn(folder, files)
    for name, content in files.items():
        with replacing(folder / name) as draft:
            if isinstance(content, Tabulation):
                write_csv(draft, content.columns, content.rows)
            else:
                draft.write_bytes(content)
