"""Writing the files of SPSS and Stata. Dates are the numbers as which each program holds them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyreadstat

from analysis_lib.data.files.cells import as_text
from analysis_lib.data.files.dates import DAY, SAS_ORIGIN, SPSS_ORIGIN
from analysis_lib.data.files.numbers import PLAIN_NUMBER
from analysis_lib.data.files.output_columns import OutputColumn, free_name, narrowed
from analysis_lib.data.files.statistical import read_with_letters
from analysis_lib.data.text import as_label
from analysis_lib.errors import InputError

_STATA_14 = 14  # the first with Unicode; only Stata/MP reads the format that pyreadstat calls 15
_LARGEST_LONG = 2_147_483_620
_MEASURES = {"ordered": "ordinal", "unordered": "nominal", "number": "scale"}


class _Limits(NamedTuple):
    """What a program allows. Lengths are in bytes."""

    name: int
    label: int
    value_label: int
    illegal: str
    reserved: str


_SPSS = _Limits(
    64,
    255,
    120,
    r"[^\w.@#$]+|\.$",
    r"(?i)[^\w]|[\d_]|(all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with)$",
)
_STATA = _Limits(
    32,
    80,
    32_000,
    r"\W+",
    r"\d|(_all|_b|_coef|_cons|_n|_N|_pi|_pred|_rc|_se|_skip|byte|double|float|if|in|int|long"
    r"|str\d+|strL|using|with)$",
)


@dataclass
class StatisticalFile:
    """The columns and the metadata of a file, in the terms of pyreadstat's writers."""

    is_spss: bool
    columns: dict[str, Any] = field(default_factory=dict)
    about: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What had to change."""

    @classmethod
    def copy_of(cls, path: Path, encoding: str | None) -> Self:
        """Read a file as it is stored, to be written again for the same program."""
        if is_spss := path.suffix.lower() != ".dta":
            frame, found = pyreadstat.read_sav(
                str(path), user_missing=True, disable_datetime_conversion=True, encoding=encoding
            )
        else:
            cells, found = read_with_letters(path, encoding)
            frame = pd.DataFrame(cells)
        about = {
            "file_label": found.file_label or "",
            "column_labels": found.column_names_to_labels,
            "variable_value_labels": found.variable_value_labels,
            "variable_format": {x: y for x, y in found.original_variable_types.items() if y},
        }
        copy = cls(is_spss, dict(frame.items()), about)
        if is_spss:
            kept = ("missing_ranges", "variable_display_width", "variable_measure")
            about |= {key: getattr(found, key) for key in kept} | {"note": found.notes}
            copy._keep_widths()
            for name in [name for name in frame if name.startswith("@")]:  # pyreadstat refuses it
                copy._rename(name, f"v{name[1:]}", _SPSS.name)
        else:
            for name, stored in found.readstat_variable_types.items():
                tags = found.missing_user_values.get(name, [])
                if stored != "string":
                    copy._hold_for_stata(name, frame[name], tags, stored.startswith("int"))
        lost = {"multiple response sets": found.mr_sets, "notes": not is_spss and found.notes}
        copy.notes += [
            f"The {what} of {path.name} cannot be copied." for what in lost if lost[what]
        ]
        return copy

    def add(self, column: OutputColumn) -> None:
        """Add a column, under a name and with labels that the program accepts."""
        limits, column = _SPSS if self.is_spss else _STATA, column.numbered()
        legal = "_".join(filter(None, re.split(limits.illegal, column.name))) or "row"
        legal = "v" * bool(re.match(limits.reserved, legal)) + legal
        name = free_name(legal, self.columns, partial(_fitted, limits.name))
        if name != column.name:
            self.notes.append(f'"{column.name}" is called {name}.')
        variable, values = column.variable, column.values.reset_index(drop=True)
        label = variable.label or column.name * (name != column.name)
        labels = {float(x): y for x, y in variable.values.items() if PLAIN_NUMBER.fullmatch(x)}
        if len(label.encode()) > limits.label or any(
            len(each.encode()) > limits.value_label for each in labels.values()
        ):
            self.notes.append(f"A label of {name} was too long, and has been cut.")
        self._set("column_labels", name, _cut(label, limits.label) or None)
        labels = {code: _cut(each, limits.value_label) for code, each in labels.items()}
        if values.dtype.kind in "Mm":
            self._add_times(name, values, column.are_days, variable.unit)
        elif column.is_text:
            self.columns[name] = as_text(values, variable).astype(str).fillna("")
        elif values.dtype.kind == "i" and values.abs().max() > 2**53:
            self.columns[name] = values.astype(str)
            self.notes.append(f"{name} has more digits than a number holds, and is now text.")
        else:
            values = values.astype(float)
            given = np.unique([*values.dropna().unique(), *labels])
            unanswered = given[np.isnan(variable.without_missing(given))].tolist()
            add = self._add_for_spss if self.is_spss else self._add_for_stata
            add(name, column._replace(values=values), labels, unanswered)

    def write(self, path: Path, compress: bool = False) -> None:
        if not self.is_spss:
            self._name_label_sets()
        frame = pd.DataFrame(self.columns)
        try:
            if self.is_spss:
                packing: dict[str, Any] = {"compress": compress, "row_compress": not compress}
                pyreadstat.write_sav(frame, str(path), **packing, **self.about)
            else:
                pyreadstat.write_dta(frame, str(path), version=_STATA_14, **self.about)
        except (pyreadstat.PyreadstatError, pyreadstat.ReadstatError) as error:
            program = "SPSS" if self.is_spss else "Stata"
            raise InputError(
                f"These data do not fit a file of {program} ({error}). Choose another format."
            ) from None

    def _keep_widths(self) -> None:
        """pyreadstat makes a column as wide as its longest text. SPSS ignores spaces at the end."""
        for name, shown in self.about["variable_format"].items():
            if width := re.fullmatch(r"A(\d+)", shown):
                texts = self.columns[name] = self.columns[name].fillna("")
                texts.iloc[0] += " " * (int(width[1]) - len(texts.iloc[0].encode()))

    def _rename(self, old: str, wanted: str, longest: int) -> None:
        new = free_name(wanted, self.columns, partial(_fitted, longest))
        self.columns = {new if x == old else x: y for x, y in self.columns.items()}
        for each in self.about.values():
            if isinstance(each, dict) and old in each:
                each[new] = each.pop(old)
        self.notes.append(f'"{old}" is called {new}.')

    def _name_label_sets(self) -> None:
        """pyreadstat names a set of labels by its column and a count: that must fit, and differ."""
        labelled, sets = self.about.get("variable_value_labels", {}), set()
        for number, name in enumerate([name for name in self.columns if labelled.get(name)]):
            if len(name) > (room := _STATA.name - len(str(number))) or f"{name}{number}" in sets:
                self._rename(name, name[: room - 1] + "_", room)
            else:
                sets.add(f"{name}{number}")

    def _set(self, key: str, name: str, value: Any) -> None:
        if value:
            self.about.setdefault(key, {})[name] = value

    def _add_times(self, name: str, values: pd.Series, are_days: bool, unit: str | None) -> None:
        origin = np.datetime64(SPSS_ORIGIN if self.is_spss else SAS_ORIGIN, "us")
        is_date, times = values.dtype.kind == "M", values.to_numpy()
        elapsed = times.astype("M8[us]") - origin if is_date else times
        counts = elapsed / np.timedelta64(1, "s")
        if self.is_spss:
            days = {"month": "MOYR8", "quarter": "QYR8"}.get(unit or "", "SDATE10")
            shown = days if are_days else "DATETIME20" if is_date else "TIME10"
        elif unit in ("month", "quarter"):
            months = (values.dt.year - 1960) * 12 + values.dt.month - 1
            counts, shown = (months, "%tm") if unit == "month" else (months // 3, "%tq")
        elif are_days:
            counts, shown = counts / DAY, "%td"
        else:
            counts, shown = counts * 1000, "%tc" if is_date else "%tcHH:MM:SS"
        self.columns[name] = pd.Series(counts, dtype=float)
        self._set("variable_format", name, shown)

    def _add_for_spss(
        self, name: str, column: OutputColumn, labels: dict[float, str], unanswered: list[float]
    ) -> None:
        values, variable = column.values, column.variable
        missing = next(_declarations(unanswered, np.r_[values.unique(), list(labels)]), None)
        if missing is None:
            values = values.mask(values.isin(unanswered[3:]))
            self.notes.append(f"{name} has more codes for no answer than SPSS holds: 3 are kept.")
        self.columns[name] = values
        self._set("missing_ranges", name, unanswered[:3] if missing is None else missing)
        self._set("variable_value_labels", name, labels)
        self._set("variable_measure", name, _MEASURES.get(variable.type or ""))
        if narrowed(values).dtype.kind == "i":
            self._set("variable_format", name, f"F{max(8, len(f'{-values.abs().max():.0f}'))}.0")

    def _add_for_stata(
        self, name: str, column: OutputColumn, labels: dict[float, str], unanswered: list[float]
    ) -> None:
        """Codes for no answer become .a, .b and so on, so that Stata leaves them out too."""
        values, tags = column.values, dict(zip(unanswered, ascii_lowercase, strict=False))
        answers = {x: label for x, label in labels.items() if x not in unanswered}
        held: dict[Any, str] = {
            int(x): label for x, label in answers.items() if x % 1 == 0 and abs(x) <= _LARGEST_LONG
        }
        if len(held) < len(answers):
            self.notes.append(f"Stata labels whole numbers only, so {name} loses some labels.")
        if tags:
            changes = ", ".join(f"{as_label(code)} is .{tag}" for code, tag in tags.items())
            self.notes.append(f"In {name}, {changes}.")
        held |= {tag: labels.get(code, as_label(code)) for code, tag in tags.items()}
        self._set("variable_value_labels", name, held)
        numbers = values.mask(values.isin(unanswered))
        is_long = narrowed(numbers).dtype.kind == "i" and numbers.abs().max() <= _LARGEST_LONG
        if tags:
            numbers = numbers.astype(object).mask(values.isin(tags), values.map(tags))
        self._hold_for_stata(name, numbers, list(tags.values()), is_long)

    def _hold_for_stata(self, name: str, values: pd.Series, tags: list[Any], is_long: bool) -> None:
        """Give the numbers of a column one type, among which .a stands as the letter a."""
        labelled = self.about.get("variable_value_labels", {}).get(name, {})
        tags = sorted({*tags, *(code for code in labelled if isinstance(code, str))})
        number: Callable[[Any], Any] = int if is_long else float
        if values.dtype.kind in "fi" or values.isna().all():
            self.columns[name] = values.astype("Int32" if is_long else float)
        else:
            cells = [x if x in tags else None if pd.isna(x) else number(x) for x in values]
            self.columns[name] = pd.Series(cells, dtype=object)
        self._set("missing_user_values", name, tags)


def _declarations(unanswered: list[float], found: Any) -> Iterator[list[Any]]:
    """Yield the ways in which SPSS can declare codes missing: three, or a range and one more."""
    if len(unanswered) <= 3:
        yield unanswered
    answers = np.setdiff1d(found, unanswered)
    for run, odd in (
        (unanswered, []),
        (unanswered[1:], unanswered[:1]),
        (unanswered[:-1], unanswered[-1:]),
    ):
        if not ((run[0] <= answers) & (answers <= run[-1])).any():
            yield [{"lo": run[0], "hi": run[-1]}, *odd]


def _fitted(longest: int, name: str, ending: str) -> str:
    return _cut(name, longest - len(ending)) + ending


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")
