"""The rows that survey tools put under the header, which give the text of the questions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, zip_longest
from typing import Any, NamedTuple

from analysis_lib.data.codebook import Variable
from analysis_lib.data.files.grid import Column, Row, as_title, is_surveymonkey
from analysis_lib.data.files.numbers import is_number
from analysis_lib.data.text import BLANKS, folded

_QUALTRICS_TEXTS = {"start date", "end date", "response id", "responseid", "responseset"}
_WHOLE_QUESTION = {"", "Response", "Open-Ended Response"}
_FEWEST_NUMBERS = 3


class Header(NamedTuple):
    names: Row
    labels: Row
    height: int
    """The rows that it takes."""

    @property
    def notes(self) -> list[str]:
        note = f"The header takes {self.height} rows, as survey tools write it; none is a case."
        return [note] * (self.height > 1)

    def above(self, columns: Iterable[Any]) -> Iterator[Column]:
        labels = dict(enumerate(map(as_title, self.labels)))
        for place, (name, cells) in enumerate(zip(self.names, columns, strict=True)):
            yield Column(name, cells, Variable(labels.get(place, "")))


def read_header(top: Sequence[Row]) -> Header:
    """Read a header from the top rows of a table, of which it is the first."""
    filled = ((end, row) for end, row in enumerate(top[1:], 2) if any(map(str.strip, row)))
    names, (two, second), (three, third) = top[0], next(filled, (1, [])), next(filled, (1, []))
    if _is_import_ids(second):
        return Header(names, [], two)
    if _is_import_ids(third):
        return Header(names, second, three)
    if is_surveymonkey(names) and second and not second[0]:
        return Header(_item_names(names, second), [], two)
    is_qualtrics = len(_QUALTRICS_TEXTS & set(map(folded, second))) > 1
    if is_qualtrics or _are_questions(second, top[two:]):
        return Header(names, second, two)
    return Header(names, [], 1)


def _is_import_ids(row: Row) -> bool:
    return any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row)


def _item_names(questions: Row, items: Row) -> Row:
    """Name each item after its question, which stands above the first item only."""
    spread: Iterable[str] = accumulate(questions, lambda last, own: own or last)
    pairs = list(zip_longest(spread, items[: len(questions)], fillvalue=""))
    return [a if b in _WHOLE_QUESTION else f"{a} - {b}" for a, b in pairs]


def _are_questions(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row has words of its own above every column of numbers, and mostly phrases."""
    if any(map(is_number, row)) or len(below) < _FEWEST_NUMBERS:
        return False
    texts = []
    for text, *cells in zip_longest(row, *below, fillvalue=""):
        filled = [cell for cell in map(str.strip, cells) if cell not in BLANKS]
        if len(filled) >= _FEWEST_NUMBERS and all(map(is_number, filled)):
            texts.append(text.strip())
    phrases = sum(" " in text for text in texts)
    return all(texts) and len(set(texts)) == len(texts) and phrases > max(1, len(texts) / 2)
