"""Numbers as people write them: with a decimal point or comma, and grouped digits."""

import re
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from analysis_lib.data.text import BLANKS, as_label
from analysis_lib.errors import InputError

Decimal = Literal[".", ","] | None

_TIDY = str.maketrans({"−": "-", "’": " ", "'": " ", "\u00a0": " ", "\u202f": " "})
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[ {group}]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?|[+-]?(?i:inf|infinity)"
    )
    for mark, group in (".,", ",.")
}


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text.translate(_TIDY)) for pattern in _NUMBER.values())


def parse_numbers(
    column: Any, decimal: Decimal = None, delimiter: str = ",", missing: Iterable[str] = ()
) -> Any:
    """Read a pandas Series of text as numbers, with NaN for empty cells.

    Without `decimal`, the mark is the one that fits the most cells. Where both fit (1,234),
    a point is a decimal point, and a comma is a decimal comma in a file with semicolons.
    """
    import pandas as pd

    cells, spellings = column.factorize()
    codes = set(map(as_label, missing))
    labels = ["" if codes and as_label(x) in codes else x.translate(_TIDY) for x in spellings]
    written = [label for label in labels if label not in BLANKS]
    misfits = {
        mark: [label for label in written if not _NUMBER[mark].fullmatch(label)]
        for mark in ([decimal] if decimal else ".," if "," in "".join(written) else ".")
    }

    def place(label: str) -> str:
        row = column.index[np.argmax(cells == labels.index(label))]
        return f'Row {row}, column "{column.name}" holds "{column[row]}"'

    mark = min(misfits, key=lambda mark: (len(misfits[mark]), (mark == ",") != (delimiter == ";")))
    if misfits[mark]:
        raise InputError(f"{place(misfits[mark][0])}, which is not a number. Correct or empty it.")
    if len(misfits) == 2 and not any(misfits.values()) and delimiter != ";":
        raise InputError(
            f"{place(next(label for label in written if ',' in label))}, where the comma may mark "
            'decimals or thousands. Say which with decimal: "," or decimal: ".".',
            "decimal",
        )
    plain = str.maketrans({" ": None, ",": None, ".": None} | {mark: "."})
    values = np.array([np.nan if x in BLANKS else float(x.translate(plain)) for x in labels])
    return pd.Series(values[cells], column.index, name=column.name)
