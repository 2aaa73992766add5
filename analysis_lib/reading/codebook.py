"""A file's codebook, as the settings amend it, or as a stored typology replaces it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from analysis_lib.data.codebook import Codebook, Variable, value_labels
from analysis_lib.data.files.cells import distinct_codes, spelt_as
from analysis_lib.data.files.grid import as_title
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.text import as_label, find_label, folded
from analysis_lib.errors import InputError, listing
from analysis_lib.settings.base import ColumnSpan, spelt
from analysis_lib.settings.codebook import Labels
from analysis_lib.settings.dataset import Reading


def amended(sheet: Sheet, reading: Reading) -> Sheet:
    """Apply `labels`, `numeric` and `categorical`, but for the columns of a second file."""

    def is_here(column: str) -> bool:
        return not getattr(reading, "join", None) or bool(find_label(column, sheet.header))

    def selected(key: str) -> list[str]:
        columns = getattr(reading, key)
        if isinstance(columns, ColumnSpan):
            return sheet.select(spelt(columns), key) if is_here(columns.first) else []
        return [] if columns == "all" else sheet.select(filter(is_here, columns or ()), key)

    scales = []
    for column in filter(is_here, reading.labels):
        given = reading.labels[column]
        given = Labels(label=given) if isinstance(given, str) else given
        sheet = _labelled(sheet, name := sheet.find(column, "labels"), given)
        scales += [name] * isinstance(given.values, list)
    numeric, categorical = selected("numeric"), selected("categorical")
    if both := [name for name in numeric if name in categorical]:
        raise InputError(f"{listing(both)} is also listed as categorical. Keep one.", "numeric")
    answers = {
        x: replace(sheet.codebook[x], type="unordered") for x in categorical if x not in scales
    }
    return as_numbers(with_variables(sheet, answers), numeric)


def with_variables(sheet: Sheet, variables: Mapping[str, Variable]) -> Sheet:
    return (
        replace(sheet, codebook=Codebook({**sheet.codebook, **variables})) if variables else sheet
    )


def as_numbers(sheet: Sheet, names: list[str]) -> Sheet:
    """Have some columns read as their codes or, where those are words in order, as 1, 2, 3..."""
    for name in names:
        variable = sheet.codebook[name]
        if variable.type in ("number", "ordered") or variable.has_number_codes:
            continue
        plain = with_variables(sheet, {name: replace(variable, type=None)})
        answers = plain.categories(name, "numeric").cat.categories
        if len(answers) and not plain.holds_numbers(name, "numeric"):
            raise InputError(
                f'"{name}" holds words, whose order the file does not give. List them from the '
                f"lowest, as in labels: {{{name}: {{values: [{', '.join(answers[:3])}]}}}}.",
                "numeric",
            )
    return with_variables(sheet, {x: replace(sheet.codebook[x], type="number") for x in names})


def as_answers(sheet: Sheet, names: list[str]) -> Sheet:
    unordered = [name for name in names if sheet.codebook[name].type != "ordered"]
    variables = {name: replace(sheet.codebook[name], type="unordered") for name in unordered}
    return with_variables(sheet, variables)


def _labelled(sheet: Sheet, name: str, given: Labels) -> Sheet:
    variable = sheet.codebook[name]
    if given.label is not None:
        variable = replace(variable, label=as_title(given.label))
    if given.missing is not None:
        variable = replace(variable, missing=(), missing_ranges=()).with_missing(given.missing)
    if given.separator is not None:
        variable = replace(variable, separator=given.separator or "")
    if isinstance(given.values, list):
        return _in_order(sheet, name, variable, list(map(as_label, given.values)))
    if given.values:
        values, known = value_labels(given.values), variable.values
        # A factor's levels give way to codes that are given for them; other labels stay.
        kept = {x: y for x, y in known.items() if x in values or y not in values.values()}
        variable = replace(
            variable, values=values if kept.keys() <= values.keys() else kept | values
        )
    return with_variables(sheet, {name: variable})


def _in_order(sheet: Sheet, name: str, variable: Variable, answers: list[str]) -> Sheet:
    """Take a list of answers as the order of the cells' words, or else as labels for 1, 2, 3..."""
    places, codes = distinct_codes(sheet.stored[name], variable)
    words = [find_label(variable.values.get(code, code), answers) for code in codes]
    numbered = {str(number): answer for number, answer in enumerate(answers, 1)}
    if sum(map(bool, words)) < sum(code in numbered for code in codes) or not any(words):
        if "0" in codes and variable.label_of("0"):
            raise InputError(
                f'A list labels the codes 1, 2, 3..., but "{name}" also holds 0. '
                f"Give each label its code, as in values: {{0: {answers[0]}}}.",
                "labels",
            )
        values = variable.values | numbered
        return with_variables(sheet, {name: replace(variable, type="ordered", values=values)})
    cells = [
        x if x and variable.label_of(code) else code for x, code in zip(words, codes, strict=True)
    ]
    others = {code: x for code, x in variable.values.items() if not find_label(x, answers)}
    others |= {
        code: variable.values.get(code, code) for code in codes if not variable.label_of(code)
    }
    values = value_labels({x: x for x in answers if x not in others.values()} | others)
    sheet = _respelt(sheet, name, spelt_as(sheet.stored[name], places, cells))
    return with_variables(sheet, {name: replace(variable, type="ordered", values=values)})


def channel_prefix(channel: str) -> str:
    """Return what a codebook puts before the columns of a channel's own file."""
    return f"{channel} / "


def stored_codebook(codebook: Codebook, reading: Mapping[str, Any]) -> dict[str, Variable]:
    """Return what is known of the columns that a typology's reading names, and of no others."""
    order = list(codebook)

    def named(value: Any) -> Iterator[str | None]:
        if isinstance(value, str):
            yield find_label(value, order)
        elif isinstance(value, Mapping) and value.keys() == {"from", "to"}:
            ends = [order.index(name) for name in named([*value.values()]) if name]
            yield from order[min(ends) : max(ends) + 1] if ends else ()
        elif isinstance(value, Mapping | list):
            for each in value.values() if isinstance(value, Mapping) else value:
                yield from named(each)

    prefixes = tuple(map(channel_prefix, reading.get("channels") or ()))
    wanted = {*named(reading), *(name for name in order if name.startswith(prefixes))}
    return {name: x for name, x in codebook.items() if name in wanted and x != Variable()}


def conformed(sheet: Sheet, codebook: Mapping[str, Variable]) -> Sheet:
    """Read new cases by a typology's codebook, whether their file has its codes or its labels."""
    for column, stored in codebook.items():
        if (name := find_label(column, sheet.usable)) is None:
            continue
        own = sheet.codebook[name]
        if not stored.values:
            variable = replace(own.with_missing(stored.missing), separator=stored.separator)
            ranges = (*own.missing_ranges, *stored.missing_ranges)
            variable = replace(variable, missing_ranges=ranges, by_code=stored.by_code)
            sheet = with_variables(sheet, {name: variable})
            continue
        if own.is_coded or stored.quantities:  # in which case a stored number may be a label
            places, codes = distinct_codes(sheet.stored[name], own)
            if not own.values:
                _refuse_doubt(sheet, name, codes, stored)
            cells = _translated(codes, own, stored)
            sheet = _respelt(sheet, name, spelt_as(sheet.stored[name], places, cells))
        sheet = with_variables(sheet, {name: stored})
    return sheet


def _refuse_doubt(sheet: Sheet, name: str, cells: list[str], stored: Variable) -> None:
    """Refuse cells that all fit both as codes and as labels, as when code 4 is labelled "3"."""
    given, labels = [cell for cell in cells if stored.label_of(cell)], stored.values.values()
    shifted = [cell for cell in given if stored.values.get(cell) != cell]
    if shifted and all(cell in stored.values and cell in labels for cell in given):
        raise InputError(
            f'In {sheet.name}, "{name}" may hold codes or labels: code {shifted[0]} is labelled '
            f'"{stored.values[shifted[0]]}". Give a file with value labels, such as SPSS\'s, or '
            "one with enough cases to show the ends of the scale."
        )


def _translated(codes: list[str], own: Variable, stored: Variable) -> list[str]:
    """Match answers by their labels, since codes may change between two waves of a survey.

    Where no label matches, as in a translation, the codes do. A reworded point of a scale keeps
    its code too.
    """
    known = {folded(label): label for label in stored.values.values()}
    shared = known.keys() & set(map(folded, own.values.values()))

    def meant(code: str) -> str:
        if code not in own.values and not shared:
            return code if own.label_of(code) else ""
        label = own.values.get(code, code)
        if folded(label) in known:  # even if the file counts it as no answer
            return known[folded(label)]
        if not own.label_of(code):
            return ""
        is_free = code in stored.values and folded(stored.values[code]) not in shared
        return stored.values[code] if is_free and (stored.type == "number" or not shared) else label

    return list(map(meant, codes))


def _respelt(sheet: Sheet, name: str, cells: object) -> Sheet:
    stored = sheet.stored.copy(deep=False)
    stored[name] = cells
    return replace(sheet, stored=stored)
