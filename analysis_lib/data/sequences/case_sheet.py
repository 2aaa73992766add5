"""One row per case, gathered from a file with several, and from a second file."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis_lib.arrays import Indices
from analysis_lib.data.codebook import Codebook
from analysis_lib.data.files.cells import as_text
from analysis_lib.data.files.grid import is_typed
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.sequences.case_index import CaseIndex
from analysis_lib.errors import InputError, listing


class StateFile(NamedTuple):
    """The rows of a file that hold states, and the case that each belongs to."""

    sheet: Sheet
    case_of_row: Indices


@dataclass(frozen=True, eq=False, kw_only=True)
class CaseSheet(Sheet):
    """The columns that hold one value per case. Messages name the rows of a column's own file."""

    source: Sheet
    """The file of the states, as it was read."""
    case_index: CaseIndex
    joined: Sheet | None = None
    """The second file's further columns, with one row per case."""
    channel_files: dict[str, StateFile] = field(default_factory=dict)
    """The files of the channels that have their own."""

    def _column(self, column: str, key: str) -> pd.Series:
        if self.joined and self.find(column, key) in self.joined.header:
            return self.joined._column(column, key)
        return super()._column(column, key)

    def numbers(self, column: str, key: str, missing: Iterable[str] = ()) -> pd.Series:
        if self.joined and self.find(column, key) in self.joined.header:
            return self.joined.numbers(column, key, missing)  # its decimal mark may be another
        return super().numbers(column, key, missing)


def by_case(source: Sheet, id_column: str) -> CaseSheet:
    """Keep one row for each id, in the order of first appearance."""
    id_column = source.find(id_column, "id")
    case_index = CaseIndex.from_ids(source.text(id_column, "id"))
    columns, faults = [], dict[str, str]()
    for name, column in source.stored.items():
        rows, variable = case_index.first_rows, source.codebook[name]
        try:
            if len(rows) < len(source):
                rows = case_index.telling_rows(
                    as_text(column, variable) if variable.is_coded else column
                )
        except InputError as error:
            faults[name] = str(error)
        columns.append(column.iloc[rows].set_axis(case_index.ids.index))
    inherited = {each.name: getattr(source, each.name) for each in fields(Sheet)}
    inherited |= {"stored": pd.concat(columns, axis=1), "id_column": id_column}
    inherited["unreadable"] = faults | dict(source.unreadable)
    return CaseSheet(**inherited, source=source, case_index=case_index)


def join(cases: CaseSheet, second: Sheet, id_column: str) -> CaseSheet:
    """Add the columns of a file with one row per id. Cases that it lacks get empty cells."""
    ids, theirs = cases.case_index.ids, second.text(id_column, "join")
    places = _rows_of(ids, theirs, cases.name, second.name)
    lacking = places < 0
    both = [name for name in second.header if name in cases.header and name != theirs.name]
    cells, rows = second.stored.drop(columns=[*both, theirs.name]), second.stored.index[places]
    notes = [*cases.notes, *second.notes]
    if lacking.any():
        rows = rows.to_numpy(object, copy=True)
        rows[lacking] = [
            f'{row} of {cases.name} (id "{own}" is not in {second.name})'
            for row, own in ids[lacking].items()
        ]
        notes.append(
            f"{second.name} has no row for {lacking.sum():,} of the {len(ids):,} cases, "
            "so their covariates from it are missing."
        )
    if spare := len(second) - int((~lacking).sum()):
        notes.append(_spare_note(spare, cases, second))
    cells = cells.reset_index(drop=True).reindex(places)
    for place, (_, column) in enumerate(cells.items() if lacking.any() else ()):
        if not is_typed(column):
            cells.isetitem(place, column.astype(str).fillna("").astype("category"))
    twice = f"is in both {cases.name} and {second.name}. Rename one."
    return replace(
        cases,
        stored=pd.concat([cases.stored, cells.set_axis(ids.index)], axis=1),
        name=f"{cases.name} (with {second.name})",
        joined=replace(second, stored=cells.set_axis(rows)),
        codebook=Codebook(second.codebook | cases.codebook),
        unreadable={x: why for x, why in second.unreadable.items() if x in cells}
        | dict(cases.unreadable)
        | {x: f'Column "{x}" {twice}' for x in both if x != cases.id_column},
        notes=notes,
    )


def with_channel(cases: CaseSheet, name: str, file: Sheet, has_one_row_each: bool) -> CaseSheet:
    """Add the file of a channel. Its rows are matched on the id; those of no case are dropped."""
    ids, theirs = cases.case_index.ids, file.text(cases.id_column or "", "channels")
    if has_one_row_each:
        _refuse_repeats(theirs, file.name, "channels")
    owners = pd.Index(ids.to_numpy(object)).get_indexer(theirs.to_numpy(object))
    if not (is_known := owners >= 0).any():
        raise _no_match(ids, theirs, cases.source.name, file.name, "channels")
    notes = [*cases.notes, *file.notes]
    if spare := int((~is_known).sum()):
        notes.append(_spare_note(spare, cases.source, file))
    found = StateFile(replace(file, stored=file.stored[is_known]), owners[is_known])
    return replace(cases, channel_files=cases.channel_files | {name: found}, notes=notes)


def _spare_note(count: int, first: Sheet, second: Sheet) -> str:
    return (
        f"{first.name} has no sequence for {count:,} of the {len(second):,} rows of "
        f"{second.name}; these play no part."
    )


def _rows_of(ids: pd.Series, theirs: pd.Series, name: str, second: str) -> Indices:
    """Return the place of each id in the second file, or -1. Ids are matched as written."""
    _refuse_repeats(theirs, second, "join")
    named = np.flatnonzero(theirs != "")
    places = pd.Index(theirs.iloc[named].to_numpy(object)).get_indexer(ids.to_numpy(object))
    if (places < 0).all():
        raise _no_match(ids, theirs.iloc[named], name, second, "join")
    return np.append(named, -1)[places]


def _refuse_repeats(ids: pd.Series, file: str, key: str) -> None:
    if len(repeated := ids[ids.duplicated() & (ids != "")]):
        raise InputError(
            f"Rows {listing(ids.index[ids == repeated.iloc[0]], quote=False)} of {file} have the "
            f'same id, "{repeated.iloc[0]}". Keep one row per case there.',
            key,
        )


def _no_match(ids: pd.Series, theirs: pd.Series, name: str, second: str, key: str) -> InputError:
    return InputError(
        f"No id of {name}, such as {listing(ids.iloc[:3])}, is among those of {second}, such as "
        f"{listing(theirs.unique()[:3])}. Check the two columns, and that both spell ids alike.",
        key,
    )
