"""The profile table, laid out as agencies deliver it: a column for the total and each cluster."""

from itertools import compress
from math import ceil
from string import ascii_uppercase
from typing import Any

import numpy as np

from analysis_lib.arrays import Flags, Floats, ratio
from analysis_lib.data.files.excel_output import Book, put
from analysis_lib.describe.banner import LEVEL, SMALL_BASE, Bases
from analysis_lib.report.workbook.questions import MOST_ANSWERS, Line, Question

HEADER = {"bold": True, "font_color": "#ffffff", "bg_color": "#24364b", "text_wrap": True}
MUTED = {"font_color": "#5b6570"}
LINE_HEIGHT = 15
_BAND = {"bold": True, "bg_color": "#e8edf2", "valign": "vcenter"}
_HIGH, _LOW = 120, 80
_LABEL_WIDTH, _NUMBER_WIDTH, _INDEX_WIDTH = 46, 9, 6
_TOP = 2
_NOTES = (
    "Percentages and means are weighted, and leave out those who did not answer. A question shows "
    "its own bases where some did not.",
    f"A letter names a cluster whose figure is significantly lower, at the {LEVEL:.0%} level: "
    "two-sided z tests of proportions and Welch’s t tests of means, on the effective bases, with "
    "no correction for the number of tests.",
    "Letters in brackets are only descriptive. Those variables formed the clusters, so the "
    "clusters were bound to differ on them.",
    "The effective base is the size of an unweighted sample that is as precise. It allows for the "
    f"weights, but not for strata or for sampling in groups. Under {SMALL_BASE} it is marked as "
    "small, and that cluster is not tested.",
    f"The index is a cluster’s figure as a percentage of the total’s. It is blue from {_HIGH}, and "
    f"orange up to {_LOW}.",
)


def letter_of(cluster: int) -> str:
    """Count from 0 as spreadsheets do: A to Z, then AA."""
    before, place = divmod(cluster, 26)
    return (letter_of(before - 1) if before else "") + ascii_uppercase[place]


def lines_in(text: str, width: float) -> int:
    """Estimate the lines that a text wraps to, since only some programs fit a row to it."""
    return max(1, ceil(1.1 * len(text) / width))


def write_profile(
    book: Book, title: str, names: list[str], bases: Bases, questions: list[Question]
) -> None:
    profile = _ProfileSheet(book, len(names))
    profile.header(title, names)
    profile.bases(bases, "")
    shares = ratio(bases.weighted, bases.weighted[0])
    profile.numbers("Share of the total (weighted)", shares, {"num_format": "0%", "bold": True})
    for question in questions:
        profile.question(question, bases)
    profile.notes()


class _ProfileSheet:
    """Each cluster has two columns, for its figure and its letters, and one among the indices."""

    def __init__(self, book: Book, k: int) -> None:
        self.sheet, self.style, self.row = book.sheet("Profile"), book.style, _TOP + 2
        self.letters = np.array(list(map(letter_of, range(k))))
        self.columns = [1, *range(2, 2 + 2 * k, 2)]
        self.indices = range(2 + 2 * k, 2 + 3 * k)
        self.letters_width = min(max(6.0, 1.8 * k), 24)
        self.width = _LABEL_WIDTH + k * (_NUMBER_WIDTH + self.letters_width + _INDEX_WIDTH)

    def header(self, title: str, names: list[str]) -> None:
        sheet, indices = self.sheet, self.indices
        put(sheet, 0, 0, title, self.style(bold=True, font_size=14))
        hint = "Letters name the clusters that are significantly lower. See the notes at the end."
        put(sheet, 1, 0, hint, self.style(**MUTED))
        centred = self.style(**HEADER, align="center", valign="bottom")
        for row in (_TOP, _TOP + 1):
            sheet.write_row(row, 0, [None] * (indices[-1] + 1), centred)
        put(sheet, _TOP, 1, "Total", self.style(**HEADER, align="right"))
        for column, index, name, letter in zip(
            self.columns[1:], indices, names, self.letters, strict=True
        ):
            for row, text in enumerate([name, letter], _TOP):
                self._spanning(row, column, column + 1, text, centred)
            put(sheet, _TOP + 1, index, letter, self.style(**HEADER, align="right"))
            sheet.set_column(column, column, _NUMBER_WIDTH)
            sheet.set_column(column + 1, column + 1, self.letters_width)
        self._spanning(_TOP, indices[0], indices[-1], "Index", centred)
        lines = max(lines_in(name, _NUMBER_WIDTH + self.letters_width - 2) for name in names)
        sheet.set_row(_TOP, LINE_HEIGHT * min(lines, 8) + 4)
        sheet.set_column(0, 0, _LABEL_WIDTH)
        sheet.set_column(1, 1, _NUMBER_WIDTH)
        sheet.set_column(indices[0], indices[-1], _INDEX_WIDTH)
        sheet.freeze_panes(_TOP + 2, 1)
        sheet.repeat_rows(_TOP, _TOP + 1)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)

    def bases(self, bases: Bases, whose: str) -> None:
        look = {"num_format": "#,##0", **MUTED}
        for name, values in bases._asdict().items():
            self.numbers(f"{name.capitalize()} base{whose}", values, look)
        for column in compress(self.columns[1:], bases.are_small[1:]):
            put(self.sheet, self.row - 1, column + 1, "small", self.style(**MUTED, italic=True))

    def numbers(self, label: str, values: Floats, look: dict[str, Any]) -> None:
        text_look = {key: value for key, value in look.items() if key != "num_format"}
        put(self.sheet, self.row, 0, label, self.style(**text_look, text_wrap=True, indent=1))
        if (lines := lines_in(label, _LABEL_WIDTH)) > 1:
            self.sheet.set_row(self.row, LINE_HEIGHT * lines)
        style = self.style(**look)
        for column, value in zip(self.columns, values.tolist(), strict=True):
            put(self.sheet, self.row, column, value, style)
        self.row += 1

    def question(self, question: Question, bases: Bases) -> None:
        parts = dict.fromkeys(filter(None, [question.name, question.text]))
        heading = ": ".join(parts) + "  (formed the clusters)" * question.is_active
        self._paragraph(heading, _BAND, 4)
        if not np.array_equal(question.bases, bases):
            self.bases(question.bases, " of this question")
        for line in question.lines:
            self._line(line, question.is_active)
        if not question.lines:
            self._paragraph(f"It has over {MOST_ANSWERS} answers, too many to list.", MUTED)

    def notes(self) -> None:
        self.row += 1
        for note in _NOTES:
            self._paragraph(note, MUTED)

    def _line(self, line: Line, is_active: bool) -> None:
        row, (values, exceeds) = self.row, line.found
        look: dict[str, Any] = {"num_format": "0%", "bold": line.kind == "box"}
        if line.kind == "mean":
            look["num_format"] = _format_of(values)
        self.numbers(line.label, values, look)
        for column, lower in zip(self.columns[1:], exceeds, strict=True):
            if lower.any():
                self._letters(row, column + 1, lower, is_active)
        indices = 100 * ratio(values[1:], values[0]) if line.has_index else np.empty(0)
        for column, index in zip(self.indices, indices.tolist(), strict=False):
            shown = np.round(index)
            tint = "#d3e5f5" if shown >= _HIGH else "#fbe3cf" if shown <= _LOW else None
            put(self.sheet, row, column, index, self.style(num_format="0", bg_color=tint))

    def _letters(self, row: int, column: int, lower: Flags, is_active: bool) -> None:
        text = " ".join(self.letters[lower])
        look = {**MUTED, "italic": True} if is_active else {"bold": True, "font_color": "#1b5a96"}
        style = self.style(**look, font_size=9, shrink=True)
        put(self.sheet, row, column, f"({text})" if is_active else text, style)

    def _paragraph(self, text: str, look: dict[str, Any], padding: int = 0) -> None:
        self._spanning(self.row, 0, self.indices[-1], text, self.style(**look, text_wrap=True))
        self.sheet.set_row(self.row, LINE_HEIGHT * lines_in(text, self.width) + padding)
        self.row += 1

    def _spanning(self, row: int, first: int, last: int, text: str, style: Any) -> None:
        if last > first:
            self.sheet.merge_range(row, first, row, last, "", style)
        put(self.sheet, row, first, text, style)


def _format_of(means: Floats) -> str:
    size = np.abs(np.nan_to_num(means)).max()
    if size >= 1e7 or 0 < size < 0.1:
        return "0.00E+00"
    return "#,##0" if size >= 1000 else "0.00"
