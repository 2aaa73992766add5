"""Sections rendered as one self-contained page."""

from base64 import b64encode
from codecs import BOM_UTF8
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from analysis_lib.data.files.csv_output import csv_text
from analysis_lib.locations import BUNDLE
from analysis_lib.plots.colours import ink_on
from analysis_lib.report.blocks import Section, Tabulation, Text, walk
from analysis_lib.report.paper import UNBROKEN, printed_parts
from analysis_lib.report.wording import formatted


def joined(sections: Iterable[Section]) -> list[Section]:
    """Put sections in order, and make one of those that share an anchor."""
    by_anchor: dict[str, Section] = {}
    for each in sorted(sections, key=lambda section: section.order):
        whole = by_anchor.setdefault(each.anchor, Section(each.anchor, each.title, each.order, []))
        whole.blocks += each.blocks
    return list(by_anchor.values())


def report_page(sections: list[Section], heading: dict[str, Any]) -> str:
    return _templates().get_template("report.html.j2").render(sections=sections, **heading)


def index_page(summaries: list[dict[str, Any]], title: str, seed: int) -> str:
    return (
        _templates()
        .get_template("index.html.j2")
        .render(summaries=summaries, title=title, seed=seed)
    )


def _csv_address(table: Tabulation) -> str:
    content = BOM_UTF8 + csv_text(table.columns, table.rows)  # so Excel reads the accents too
    return "data:text/csv;base64," + b64encode(content).decode()


def _gist(section: Section) -> str:
    """Return the first words of a section, which stand for it while it is folded."""
    return next((block.text for block in walk(section.blocks) if isinstance(block, Text)), "")


def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(BUNDLE / "reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "cell": formatted,
        "kind": lambda block: type(block).__name__.lower(),
        "svg_address": lambda svg: "data:image/svg+xml;base64," + b64encode(svg.encode()).decode(),
        "csv_address": _csv_address,
        "gist": _gist,
        "text_colour": ink_on,
        "folder_address": quote,
        "printed_parts": printed_parts,
    }
    templates.globals["UNBROKEN"] = UNBROKEN
    return templates
