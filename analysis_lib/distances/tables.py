"""The distances between the rows of a table, by name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Flags, Floats, Matrix, ratio
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.measure import Measure, Selection
from analysis_lib.distances.records import Records
from analysis_lib.errors import InputError, check_options, listing, look_up, suggestion

_YES = {"1", "1.0", "true", "yes", "y", "oui"}
_NO = {"0", "0.0", "false", "no", "n", "non"}


def euclidean(records: Records | Points, *, scale: bool | Mapping[str, float] = False) -> Measure:
    """The straight-line distance between rows of numbers.

    `scale` divides each column by its weighted standard deviation, or by the number given for it.
    """
    if isinstance(records, Points):
        points, names = records, [str(axis) for axis in range(records.coordinates.shape[1])]
    else:
        points, names = _as_points(records), records.names
    coordinates, fitted = points.coordinates, {}
    if scale:
        weights = points.cases.weights
        centred = points.fitted - np.average(points.fitted, axis=0, weights=weights)
        deviations = np.sqrt(np.average(centred**2, axis=0, weights=weights))
        deviations[np.ptp(points.fitted, axis=0) == 0] = 0
        divisors = dict(zip(names, deviations.tolist(), strict=True))
        divisors |= _amounts({} if scale is True else scale, names, "scale")
        coordinates = ratio(coordinates, list(divisors.values()), undefined=0)
        fitted = {"scale": divisors}

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.vectors import euclidean_distances

        return euclidean_distances(coordinates[rows], coordinates[columns])

    return Measure(between, euclidean=True, fitted=fitted)


def gower(
    records: Records,
    *,
    variable_weights: Mapping[str, float] | None = None,
    ordinal: Sequence[str] | Mapping[str, Sequence[Any]] = (),
    asymmetric: Sequence[str] | Mapping[str, Any] = (),
    ranges: Mapping[str, float] | None = None,
) -> Measure:
    """Gower's (1971) mean difference, from 0 to 1, over the columns that both rows answer.

    Parameters
    ----------
    variable_weights : mapping, optional
        The weight of some columns; the others weigh 1.
    ordinal : list or mapping
        Columns compared by the rank of their level; a mapping gives their levels in order.
    asymmetric : list or mapping
        Yes/no columns in which two noes say nothing; a mapping gives the level that means yes.
    ranges : mapping, optional
        The difference that counts as 1 in a column; by default, its range.
    """
    names = records.names
    weights = dict.fromkeys(names, 1.0) | _amounts(variable_weights, names, "variable_weights")
    given_ranges = _amounts(ranges, names, "ranges")
    yeses = _by_column(asymmetric, names, "asymmetric")
    orders = dict.fromkeys(records.ordered) | _by_column(ordinal, names, "ordinal")
    if not any(weights.values()):
        raise InputError("Every column weighs 0. Give some a weight.", "variable_weights")
    fitted: dict[str, Any] = {"ordinal": {}, "asymmetric": {}, "ranges": {}}
    used = [name for name in names if weights[name]]
    values = np.empty((len(records.cases), len(used)))
    for place, name in enumerate(used):
        if name in yeses:
            column, fitted["asymmetric"][name] = _presence(records, name, yeses[name], "asymmetric")
        elif name in orders:
            column, fitted["ordinal"][name] = _level_ranks(records, name, orders[name])
        else:
            column = records.values(name)
        if name not in yeses and (name in orders or name in records.number_names):
            seen = column[: len(records.cases.weights)]
            seen = seen[~np.isnan(seen)]
            span = given_ranges.get(name, float(np.ptp(seen)) if len(seen) else 0.0)
            column, fitted["ranges"][name] = column / span if span else column * 0, span
        values[:, place] = column
    _refuse_empty_rows(records, np.isnan(values))
    shares = np.array([weights[name] for name in used]) / max(weights.values())
    one_sided = np.array([name in yeses for name in used])

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.vectors import mean_differences

        return mean_differences(values[rows], values[columns], shares, one_sided)

    return Measure(between, fitted=fitted)


def matching(records: Records) -> Measure:
    """The share of columns in which two rows differ. A missing answer is one more answer."""
    answers = np.empty((len(records.cases), len(records.names)), np.uint16)
    for place, name in enumerate(records.names):
        codes, levels = records.categories(name)
        if len(levels) >= 2**15:
            raise InputError(
                f'matching compares answers, but "{name}" has {len(levels):,} values. Use gower.',
                "method",
            )
        answers[:, place] = codes + 1

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.vectors import mismatches

        return mismatches(answers[rows], answers[columns])

    return Measure(between, np.uint16, 1 / answers.shape[1])


def jaccard(records: Records, *, present: Mapping[str, Any] | None = None) -> Measure:
    """Among the yes/no columns where either row says yes, the share where only one does.

    `present` gives the level that means yes, where it is not 1, true or yes.
    """
    names = records.names
    yeses = _by_column(present or {}, names, "present")
    flags = np.zeros((len(records.cases), 2, -(-len(names) // 64) * 64), bool)
    for place, name in enumerate(names):
        column, yeses[name] = _presence(records, name, yeses.get(name), "present")
        flags[:, 0, place], flags[:, 1, place] = column == 1, ~np.isnan(column)
    _refuse_empty_rows(records, ~flags[:, 1])
    words = np.packbits(flags, axis=2).view(np.uint64)

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.vectors import unshared_bits

        return unshared_bits(words[rows], words[columns])

    return Measure(between, fitted={"present": yeses})


# A method's keyword-only parameters are its options, in Python and in the config alike.
TABLE_METHODS: dict[str, Callable[..., Measure]] = {
    "euclidean": euclidean,
    "gower": gower,
    "matching": matching,
    "jaccard": jaccard,
}


def table_measure(records: Records | Points, method: str = "euclidean", **options: Any) -> Measure:
    """Check a distance's options and fit its ranges, without computing any distance."""
    function = look_up(TABLE_METHODS, method, "method")
    check_options(method, function, options)
    if isinstance(records, Points) and function is not euclidean:
        raise InputError(f"{method} compares a table's columns. Use euclidean on axes.", "method")
    return function(records, **options)


def table_distances(
    frame: Any, method: str = "euclidean", weights: ArrayLike | None = None, **options: Any
) -> Distances:
    """Compute the distances between all the rows of a table.

    Parameters
    ----------
    frame : DataFrame, array or Points
        Numeric columns are numbers; the others are categories.
    method : str
        A name from `TABLE_METHODS`.
    weights : (rows,) array, optional
    **options
        The method's options, named as in the config.
    """
    read = Points.of if isinstance(frame, Points) else Records.from_frame
    records = read(frame, weights)
    return Distances.from_measure(table_measure(records, method, **options), records.cases)


def _as_points(records: Records) -> Points:
    if records.code_names:
        raise InputError(
            f"euclidean needs numbers, but there are categories in {listing(records.code_names)}. "
            "Use gower, or the axes of a factorial analysis.",
            "method",
        )
    if len(gaps := np.argwhere(np.isnan(records.numbers))):
        case, column = gaps[0]
        raise InputError(
            f'Column "{records.number_names[column]}" is missing in row '
            f"{records.cases.first_rows[case]}. Fill it in, or use gower, which skips it.",
            "method",
        )
    return Points(records.numbers, records.cases)


def _by_column(setting: Iterable[Any], names: Sequence[str], key: str) -> dict[str, Any]:
    """Read an option that lists columns or maps them to something, and check their names."""
    if not isinstance(setting, Mapping):
        setting = dict.fromkeys([setting] if isinstance(setting, str) else setting)
    for name in map(str, setting):
        if name not in names:
            raise InputError(
                f'{key} names "{name}", which is not a column. {suggestion(name, names)}', key
            )
    return {str(name): value for name, value in setting.items()}


def _amounts(setting: Any, names: Sequence[str], key: str) -> dict[str, float]:
    if setting is not None and not isinstance(setting, Mapping):
        raise InputError(f"{key} must map the names of columns to numbers.", key)
    amounts = _by_column(setting or {}, names, key)
    for name, amount in amounts.items():
        if not isinstance(amount, int | float | np.number) or not 0 <= amount < np.inf:
            raise InputError(f'{key} is {amount} for "{name}". Give a number of 0 or more.', key)
    return {name: float(amount) for name, amount in amounts.items()}


def _level_ranks(records: Records, name: str, order: Any) -> tuple[Floats, list[Any]]:
    """Return the rank of each case's level, and the levels in order."""
    codes, levels = records.categories(name)
    if order is None:
        is_text = any(isinstance(level, str) for level in levels)
        if is_text and name not in records.ordered:
            raise InputError(
                f'The levels of "{name}" have no order. List them, as in {{{name}: [low, high]}}.',
                "ordinal",
            )
        order = levels
    ranks = {level: rank for rank, level in enumerate(order)}
    if absent := [levels[at] for at in np.unique(codes[codes >= 0]) if levels[at] not in ranks]:
        raise InputError(f'The order of "{name}" lacks {listing(absent)}. Add them.', "ordinal")
    return np.array([*(ranks.get(level, np.nan) for level in levels), np.nan])[codes], list(order)


def _presence(records: Records, name: str, yes: Any, key: str) -> tuple[Floats, Any]:
    """Return a yes/no column as 1, 0 or NaN, and the level that means yes."""
    codes, levels = records.categories(name)
    noes, guessed = [level for level in levels if str(level).lower() in _NO], yes is None
    if guessed:
        yes = next((level for level in levels if str(level).lower() in _YES), None)
    others = [level for level in levels if level != yes]
    if len(others) > 1 or (guessed and others != noes):
        raise InputError(
            f'Column "{name}" holds {listing(levels)}, but must hold a yes and a no. '
            f"Code them 1 and 0, or name the yes, as in {key}: {{{name}: {levels[-1]}}}.",
            key,
        )
    return np.array([*(level == yes for level in levels), np.nan], np.float64)[codes], yes


def _refuse_empty_rows(records: Records, missing: Flags) -> None:
    if len(empty := np.flatnonzero(missing.all(axis=1))):
        raise InputError(
            f"Row {records.cases.first_rows[empty[0]]} has no value to compare. Leave it out."
        )
