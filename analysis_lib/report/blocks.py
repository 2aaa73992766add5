"""The pieces of which a report is made. Python decides all; templates only lay them out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple, Self

import numpy as np

from analysis_lib.arrays import Indices
from analysis_lib.compute.threads import strips

_MOST_CELLS_IN_PAGE = 20_000


class Order(IntEnum):
    """Where a section comes in the report."""

    CONCLUSION = 0
    FINDINGS = 10
    DETAILS = 20
    """From here on, sections are folded."""
    CLUSTERS = 20
    DESCRIPTION = 30
    COVARIATES = 40
    EVIDENCE = 50
    CRITERIA = 55
    ROBUSTNESS = 65
    EXPLORER = 70
    DATA = 75
    VARIABLES = 80
    AXES = 85
    TREE = 90
    SETTINGS = 100


class Reveals(NamedTuple):
    """What a block tells of the people in the data."""

    fewest: float = float("inf")
    """The unweighted count behind its smallest cell, or behind any that follows from its cells."""
    shows_cases: bool = False


SINGLE_CASES = Reveals(1, shows_cases=True)


@dataclass
class Block:
    reveals: Reveals | None = field(default=None, kw_only=True)
    """A block that does not say is withheld from the safe export."""


@dataclass
class Text(Block):
    """A paragraph; its tone is plain, lead, note, warning, or hint, which is not printed."""

    text: str
    tone: str = "plain"


@dataclass
class Heading:
    text: str


@dataclass
class Facts(Block):
    """Short values under their names."""

    items: dict[str, str]


@dataclass
class Figure(Block):
    """A figure, which is also written to `figures/NAME.svg`."""

    name: str
    description: str
    caption: str
    width: float
    height: float
    """In inches."""
    canvas: Any
    """What was drawn, until it is rendered."""
    files: dict[str, bytes] = field(default_factory=dict)
    """The bytes of each format, once it is rendered."""

    @classmethod
    def of(cls, name: str, canvas: Any, description: str, caption: str = "") -> Self:
        width, height = canvas.get_size_inches()
        return cls(name, description, caption, width, height, canvas)

    def render(self, formats: Iterable[str]) -> None:
        """Trade the canvas, which cannot be stored, for SVG and any other formats."""
        for each in dict.fromkeys(["svg", *formats]):
            self.files[each] = self.canvas.as_file(each)
        self.canvas = None

    @property
    def svg(self) -> str:
        return self.files["svg"].decode() if self.files else self.canvas.svg()


@dataclass
class ArrayRows:
    """The rows of a long table, which stay in arrays until they are written."""

    names: np.ndarray
    places: Indices
    """Where the values of each name are in the columns; -1 if it has none."""
    columns: list[np.ndarray]

    def by_column(self) -> Iterator[np.ndarray]:
        """Yield the names, and then each column, masked where it has no value."""
        yield self.names
        for column in self.columns:
            values = column[self.places]
            yield np.ma.masked_array(values, (self.places < 0) | (values != values))

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        for strip in strips(len(self.names), 2**14):
            places = self.places[strip]
            cells = [np.where(places < 0, np.array(None), x[places]) for x in self.columns]
            yield from zip(*(x.tolist() for x in (self.names[strip], *cells)), strict=True)


@dataclass
class Tabulation(Block):
    """A table, which is also written, whole and unrounded, to `tables/NAME.csv`."""

    name: str
    caption: str
    columns: dict[str, str]
    """Each column's title, and the format of its values; text has an empty one."""
    rows: list[list[Any]]
    marked: list[int] = field(default_factory=list)
    most_shown: int = 60
    """Rows beyond these are in the file only; with 0, so is the whole table."""

    @property
    def fits_the_page(self) -> bool:
        """Whether the page may carry its file: one with a row for each case holds their ids."""
        is_by_case = isinstance(self.rows, ArrayRows)
        return not is_by_case and len(self.rows) * len(self.columns) <= _MOST_CELLS_IN_PAGE

    @classmethod
    def of_matrix(
        cls,
        name: str,
        caption: str,
        corner: str,
        labels: tuple[Iterable[Any], Iterable[str]],
        values: Any,
        style: str = ".3f",
        most_shown: int = 60,
    ) -> Self:
        """Make a table of numbers from the labels of its rows and of its columns."""
        columns = {corner: ""}
        for title in labels[1]:
            while title in columns:
                title += " "
            columns[title] = style
        pairs = zip(labels[0], np.asarray(values).tolist(), strict=True)
        return cls(name, caption, columns, [[label, *row] for label, row in pairs], [], most_shown)

    @classmethod
    def of_arrays(
        cls, name: str, corner: str, names: np.ndarray, known: Indices, columns: dict[str, Any]
    ) -> Self:
        """Make a table of any length, for its file only. Columns cover the `known` names."""
        places = np.full(len(names), -1)
        places[known] = np.arange(len(known))
        rows: Any = ArrayRows(names, places, list(columns.values()))
        titles = dict.fromkeys(["id" if corner in columns else corner, *columns], "")
        return cls(name, "", titles, rows, most_shown=0)


@dataclass
class Legend:
    """Labels and their colours."""

    entries: list[tuple[str, str]]
    title: str = ""


@dataclass
class Strip:
    """One sequence: each spell in full and in short, its colour, and its positions."""

    spells: list[tuple[str, str, str, int]]
    length: int


@dataclass
class Group:
    """Blocks laid out together: as a grid, as a card, or folded away under the title."""

    layout: str
    blocks: Sequence[Any]
    title: str = ""
    subtitle: str = ""
    badge: tuple[int, str] | None = None
    """A cluster's number and colour."""
    flag: str = ""
    """A word of caution beside its title."""


@dataclass
class Explorer:
    """The clusters of every solution, which the page draws on demand."""

    content: dict[str, Any]


@dataclass
class Downloads:
    """Links to the tables that the page does not show."""

    tables: list[Tabulation]


@dataclass
class Section:
    """Sections that share an anchor are joined, by increasing `order`."""

    anchor: str
    title: str
    order: int
    blocks: list[Any]
    part: str = ""
    """The part of the report that it belongs to, which can be drawn again."""

    @classmethod
    def in_conclusion(cls, place: int, blocks: list[Any]) -> "Section":
        """Add to the report's opening, whose title is the headline."""
        return cls("conclusion", "", Order.CONCLUSION + place, blocks)

    @property
    def is_folded(self) -> bool:
        """Details, evidence and method wait behind their titles, for the readers who want them."""
        return self.order >= Order.DETAILS


def walk(blocks: Iterable[Any]) -> Iterator[Any]:
    """Yield every block, at any depth."""
    for block in blocks:
        yield block
        yield from walk(getattr(block, "blocks", ()))


def revealing(reveals: Reveals, blocks: list[Any]) -> list[Any]:
    """Declare what some blocks reveal, unless they have said so themselves."""
    for block in walk(blocks):
        if isinstance(block, Block) and block.reveals is None:
            block.reveals = reveals
    return blocks


def figures_in(blocks: Iterable[Any]) -> list[Figure]:
    return [block for block in walk(blocks) if isinstance(block, Figure)]
