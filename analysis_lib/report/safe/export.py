"""The safe export: one filter over the blocks of a report, and a manifest of what it did."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from analysis_lib.errors import check_counts
from analysis_lib.publishing import Files
from analysis_lib.report.blocks import (
    Block,
    Figure,
    Group,
    Heading,
    Order,
    Section,
    Tabulation,
    Text,
    figures_in,
    walk,
)
from analysis_lib.report.document import block_files, downloads_section, report_sections
from analysis_lib.report.exports import content_file, table_file
from analysis_lib.report.findings import Findings, Provenance
from analysis_lib.report.pages import joined, report_page
from analysis_lib.report.safe.sections import safe_sections
from analysis_lib.report.wording import counted
from analysis_lib.reuse.stored import StoredResult
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sweep import Sweep

_LIMITS = (
    "This export supports an output check, and does not replace one. It was checked by itself: "
    "two exports of nearly the same data, or of other clusters, can reveal by their difference "
    "what neither does alone."
)
_NOUNS = {Figure: "figure", Tabulation: "table"}


@dataclass(frozen=True)
class _Filter:
    least: int
    forbidden: re.Pattern[str] | None

    def objection(self, block: Any) -> str:
        """Say why a block must be withheld, if it must."""
        if not isinstance(block, Block) or block.reveals is None:
            return "not declared to be an aggregate"
        if block.reveals.shows_cases:
            return "shows single cases"
        if not block.reveals.fewest >= self.least:
            return f"rests on fewer than {self.least} people"
        if self.forbidden and self.forbidden.search(_words(block)):
            return "mentions something rare"
        return ""

    def kept(self, blocks: list[Any], withheld: Counter[tuple[str, str]]) -> Iterator[Any]:
        """Yield the blocks that pass, and count the others. Titles of groups may be data."""
        for block in blocks:
            if isinstance(block, Group):
                yield from self.kept(list(block.blocks), withheld)
            elif isinstance(block, Heading):
                continue
            elif reason := self.objection(block):
                withheld[_NOUNS.get(type(block), "passage"), reason] += 1
            else:
                yield block


def _words(block: Block) -> str:
    shown = {name: value for name, value in vars(block).items() if name not in ("files", "canvas")}
    drawn = re.findall(r">([^<]+)</text>", block.svg) if isinstance(block, Figure) else []
    return f"{shown} {' '.join(drawn)}"


def safe_files(
    findings: Findings,
    settings: DatasetSettings,
    sweep: Sweep,
    provenance: Provenance,
    stored: StoredResult,
    parts: list[list[Section]],
    *,
    least: int,
) -> Files:
    """Return a report, figures and tables of aggregates only, with their manifest."""
    check_counts(2, min_cell=least)
    drawn = [section for part in parts for section in part]
    report = report_sections(findings, settings, sweep, provenance, stored, drawn)
    own, forbidden = safe_sections(findings, settings, least)
    # A number, or a letter, is found in any text and tells nothing there.
    words = [re.escape(x) for x in sorted(forbidden) if re.search(r"[^\W\d_].|[^\x00-\x7f]", x)]
    pattern = re.compile(rf"(?<!\w)({'|'.join(words)})(?!\w)") if words else None
    sections, manifest = [], list[list[Any]]()
    for section in [*own, *(each for each in report if each.anchor != "downloads")]:
        withheld = Counter[tuple[str, str]]()
        is_own = any(section is each for each in own)  # which name only what they may
        passed = list(_Filter(least, None if is_own else pattern).kept(section.blocks, withheld))
        heading = own[0].title if section.anchor == own[0].anchor else section.title
        sections += [replace(section, title=heading, blocks=passed)] * bool(passed)
        manifest += [
            [f"{counted(count, noun)} in “{heading}”", None, f"withheld: {reason}"]
            for (noun, reason), count in withheld.items()
        ]
    sections = joined(sections)
    formats = sorted({suffix for figure in figures_in(drawn) for suffix in figure.files})
    for figure in figures_in(sections):
        if not figure.files:
            figure.render(formats)
    files = block_files(sections)
    manifest = [*_released(sections), *manifest]
    columns = {"output": "", "smallest unweighted count": ",.0f", "status": ""}
    table = Tabulation("manifest", "", columns, manifest, most_shown=len(manifest))
    rules = (
        f"No figure here rests on fewer than {least} people, or follows for so few by subtraction. "
        "There is no id, no row number and no single case."
    )
    sections[0].blocks.insert(0, Text(f"{rules} {_LIMITS}", "warning"))
    checker = [Text("Each output with its smallest count, and what was withheld."), table]
    sections.append(Section("manifest", "For the output checker", Order.SETTINGS, checker))
    sections.append(downloads_section(sections))
    heading_words = {"title": provenance.title, "dataset": "aggregates only", "description": None}
    page = report_page(sections, heading_words)
    return files | {"manifest.csv": table_file(table), "report.html": content_file(page)}


def _released(sections: list[Section]) -> list[list[Any]]:
    counts: dict[str, float] = {}
    for block in (x for x in walk(sections) if isinstance(x, Block) and x.reveals):
        assert block.reveals is not None
        names = ["report.html"]
        if isinstance(block, Figure):
            names += [f"figures/{block.name}.{suffix}" for suffix in block.files]
        elif isinstance(block, Tabulation):
            names.append(f"tables/{block.name}.csv")
        for name in names:
            counts[name] = min(counts.get(name, float("inf")), block.reveals.fewest)
    return [[name, None if n == float("inf") else int(n), "released"] for name, n in counts.items()]
