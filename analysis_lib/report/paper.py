"""How a table is fitted to a printed page, which cannot scroll."""

from itertools import takewhile

from analysis_lib.report.blocks import Tabulation
from analysis_lib.report.wording import formatted

UNBROKEN = 16
"""Text of up to so many letters stays on one line."""
_PAGE = 500  # points, between the margins of A4
_PLAIN, _DENSE = (4.9, 13), (4.2, 6)  # points: a letter, and a cell's padding; as in report.css
_MOST_REPEATED = 3


def printed_parts(table: Tabulation) -> list[list[int]]:
    """Split the columns into parts that fit the page in small print; none if it fits as it is.

    Each part repeats the first columns, which name the rows.
    """
    letters = _least_letters(table)
    if sum(_PLAIN[0] * count + _PLAIN[1] for count in letters) <= _PAGE:
        return []
    widths = [_DENSE[0] * count + _DENSE[1] for count in letters]
    naming = takewhile(lambda style: style in ("", "d"), table.columns.values())
    repeated = min(max(len(list(naming)), 1), _MOST_REPEATED)
    parts = [list(range(repeated))]
    for column in range(repeated, len(widths)):
        if parts[-1][repeated:] and sum(widths[at] for at in [*parts[-1], column]) > _PAGE:
            parts.append(list(range(repeated)))
        parts[-1].append(column)
    return parts


def _least_letters(table: Tabulation) -> list[int]:
    """Count, for each column, the letters of the longest piece that cannot be broken."""
    counts = []
    for at, (title, style) in enumerate(table.columns.items()):
        pieces = title.split()
        for row in table.rows[: table.most_shown]:
            text = formatted(row[at], style)
            pieces += [text] if style or len(text) <= UNBROKEN else text.split()
        counts.append(max(map(len, pieces), default=0))
    return counts
