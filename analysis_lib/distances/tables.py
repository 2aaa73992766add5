"""The distances between the rows of a table, by name."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Flags, Floats, Matrix, ratio
from analysis_lib.data.cases import WeightType
from analysis_lib.data.tables.columns import FrameColumns, date_error
from analysis_lib.data.tables.points import Points, refuse_distances
from analysis_lib.data.tables.table import Table, as_frame, known_names
from analysis_lib.distances.levels import level_ranks, presence
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.measure import DistanceMethod, Measure, Selection
from analysis_lib.errors import InputError, check_options, listing, look_up, suggestion

_MOST_LEVELS = 2**15 - 1


def euclidean(table: Table | Points, *, scale: bool | Mapping[str, float] = False) -> Measure:
    """The straight-line distance between rows of numbers.

    `scale` divides each column by its weighted standard deviation, or by the number given for it.
    """
    if isinstance(table, Points):
        points, names = table, [str(axis) for axis in range(table.coordinates.shape[1])]
    else:
        points, names = _as_points(table), list(table.numeric)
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
    table: Table,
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
    names = table.columns
    weights = dict.fromkeys(names, 1.0) | _amounts(variable_weights, names, "variable_weights")
    given_ranges = _amounts(ranges, names, "ranges")
    yeses = _by_column(asymmetric, names, "asymmetric")
    orders = dict.fromkeys(table.ordered) | _by_column(ordinal, names, "ordinal")
    if not any(weights.values()):
        raise InputError("Every column weighs 0. Give some a weight.", "variable_weights")
    fitted: dict[str, Any] = {"ordinal": {}, "asymmetric": {}, "ranges": {}}
    used = [name for name in names if weights[name]]
    columns = _columns(table)
    for name in used:
        if name in yeses:
            columns[name], fitted["asymmetric"][name] = presence(
                columns[name], name, _levels(table, name), yeses[name], "asymmetric"
            )
        elif name in orders:
            columns[name], fitted["ordinal"][name] = level_ranks(
                columns[name],
                name,
                _levels(table, name),
                orders[name],
                name in (*table.ordered, *table.in_order),
            )
    values = np.array([columns[name] for name in used]).T.copy()
    seen, scaled = values[: len(table.cases.weights)], {*table.numeric, *orders} - {*yeses}
    spans = np.nan_to_num(np.fmax.reduce(seen) - np.fmin.reduce(seen)).tolist()
    for name, span in zip(used, spans, strict=True):
        if name in scaled:
            fitted["ranges"][name] = given_ranges.get(name, span)
    values /= [fitted["ranges"].get(name, 1) or np.inf for name in used]
    _refuse_empty_rows(table, np.isnan(values))
    shares = np.array([weights[name] for name in used]) / max(weights.values())
    one_sided = np.array([name in yeses for name in used])

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.vectors import mean_differences

        return mean_differences(values[rows], values[columns], shares, one_sided)

    return Measure(between, fitted=fitted)


def matching(table: Table) -> Measure:
    """The share of columns in which two rows differ. A missing answer is one more answer."""
    rows = table.cases.first_rows
    answers = np.empty((len(rows), len(table.columns)), np.uint16)
    answers[:, len(table.numeric) :] = table.codes[rows] + 1
    for place, name in enumerate(table.numeric):
        levels, answers[:, place] = np.unique(table.numbers[rows, place], return_inverse=True)
        if len(levels) > _MOST_LEVELS:
            raise InputError(
                f'matching compares answers, but "{name}" has {len(levels):,} values. Use gower.',
                "method",
            )

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.vectors import mismatches

        return mismatches(answers[rows], answers[columns])

    return Measure(between, np.uint16, 1 / answers.shape[1])


def jaccard(table: Table, *, present: Mapping[str, Any] | None = None) -> Measure:
    """Among the yes/no columns where either row says yes, the share where only one does.

    `present` gives the level that means yes, where it is not 1, true or yes.
    """
    names, columns = table.columns, _columns(table)
    yeses = _by_column(present or {}, names, "present")
    numbers = table.numbers
    are_flags = ((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all(axis=0)
    ready = {*compress(table.numeric, are_flags)} - {*yeses}
    for name in names:
        if name in ready:
            yeses[name] = 1.0
        else:
            columns[name], yeses[name] = presence(
                columns[name], name, _levels(table, name), yeses.get(name), "present"
            )
    values = np.array(list(columns.values())).T
    flags = np.zeros((len(values), 2, -(-len(names) // 64) * 64), bool)
    flags[:, 0, : len(names)], flags[:, 1, : len(names)] = values == 1, ~np.isnan(values)
    _refuse_empty_rows(table, ~flags[:, 1])
    words = np.packbits(flags, axis=2).view(np.uint64)

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.vectors import unshared_bits

        return unshared_bits(words[rows], words[columns])

    return Measure(between, fitted={"present": yeses})


# A method's keyword-only parameters are its options, in Python and in the config alike.
TABLE_METHODS: dict[str, DistanceMethod] = {
    "euclidean": DistanceMethod(euclidean, "the Euclidean distance"),
    "gower": DistanceMethod.cited(gower, "Gower’s coefficient", "Gower 1971"),
    "matching": DistanceMethod(matching, "simple matching"),
    "jaccard": DistanceMethod(jaccard, "Jaccard’s distance"),
}


def table_measure(table: Table | Points, method: str = "euclidean", **options: Any) -> Measure:
    """Check a distance's options and fit its ranges, without computing any distance."""
    function = look_up(TABLE_METHODS, method, "method").run
    if options:
        check_options(method, function, options)
    if isinstance(table, Points) and function is not euclidean:
        raise InputError(f"{method} compares a table's columns. Use euclidean on axes.", "method")
    return function(table, **options)


def table_distances(
    frame: Any,
    method: str = "euclidean",
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
    supplementary: Iterable[object] = (),
    **options: Any,
) -> Distances:
    """Compute the distances between all the rows of a table.

    Parameters
    ----------
    frame : (rows, columns) DataFrame, array, Table or Points
        Numeric columns are numbers; the others are categories.
    method : "euclidean", "gower", "matching" or "jaccard"
    weights : (rows,) array, optional
    weight_type : "sampling" or "frequency", optional
        With "frequency", a weight counts copies of its row. The default is "sampling".
    supplementary : list of column names
        Columns that take no part in the distances.
    **options
        The method's options, named as in the config: `scale` for euclidean; `variable_weights`,
        `ordinal`, `asymmetric` and `ranges` for gower (Gower 1971); `present` for jaccard.

    Returns
    -------
    Distances
        What `hierarchical`, `pam` and `quality` take; `to_numpy()` gives the square matrix.
    """
    data = table_or_points(frame, weights, weight_type, supplementary)
    return Distances.from_measure(table_measure(data, method, **options), data.cases)


def table_or_points(
    data: Any,
    weights: ArrayLike | None = None,
    weight_type: WeightType | None = None,
    supplementary: Iterable[object] = (),
) -> Table | Points:
    """Read the rows between which distances are wanted, without their supplementary columns."""
    if isinstance(data, Points):
        known_names(supplementary, (), "supplementary")
        return Points.of(data, weights, weight_type)
    if not isinstance(data, Table):
        refuse_distances((data := typed_table(data)).numbers)
    passive = known_names(supplementary, data.columns, "supplementary")
    if len(set(passive)) == len(data.columns):
        raise InputError("Every column is supplementary. Leave some active.", "supplementary")
    return data.without(passive).reweighted(weights, weight_type)


def typed_table(frame: Any, weights: ArrayLike | None = None) -> Table:
    """Read each column as its dtype says: as numbers if it is numeric, or else as categories."""
    columns = FrameColumns(as_frame(frame))
    kinds = {name: dtype.kind for name, dtype in columns.dtypes.items()}
    if dates := [name for name, kind in kinds.items() if kind in "mM"]:
        raise date_error(dates[0])
    numeric = [name for name, kind in kinds.items() if kind in "iuf"]
    coded = [name for name, kind in kinds.items() if kind not in "iuf"]
    return Table.with_types(frame, numeric, coded, weights, most_levels=_MOST_LEVELS)


def _columns(table: Table) -> dict[str, Floats]:
    """Return each column's numbers or codes in the distinct cases, NaN where one is missing."""
    rows = table.cases.first_rows
    codes = table.codes.T.take(rows, axis=1)
    values = *table.numbers.T.take(rows, axis=1), *np.where(codes < 0, np.nan, codes)
    return dict(zip(table.columns, values, strict=True))


def _levels(table: Table, name: str) -> tuple[str, ...] | None:
    return table.answers_to(name)[1] if name in table.categorical else None


def _as_points(table: Table) -> Points:
    if table.categorical:
        raise InputError(
            f"euclidean needs numbers, but there are categories in {listing(table.categorical)}. "
            "Use gower, or the axes of a factorial analysis.",
            "method",
        )
    if (gaps := np.isnan(table.numbers)).any():
        row, column = np.argwhere(gaps)[0]
        raise InputError(
            f'Column "{table.numeric[column]}" is missing in row {table.row_names[row]}. '
            "Fill it in, or use gower, which skips it.",
            "method",
        )
    return Points(table.numbers[table.cases.first_rows], table.cases)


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


def _refuse_empty_rows(table: Table, missing: Flags) -> None:
    if len(empty := np.flatnonzero(missing.all(axis=1))):
        row = table.row_names[table.cases.first_rows[empty[0]]]
        raise InputError(f"Row {row} has no value to compare. Leave it out.")
