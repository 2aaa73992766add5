"""Transforms of columns: fitted once, kept as plain values, and applied to any rows alike.

A transform is a function's name, or a mapping with one of the keys `method`, `power`, `quantiles`,
`breaks` and `merge`. Fitting turns `quantiles` into `breaks`, and `merge` into `recode`, which
gives each old category's new name. Fitting a fitted transform changes nothing.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats
from analysis_lib.data.cases import checked_weights
from analysis_lib.data.tables.columns import Spelt, read_numbers
from analysis_lib.data.tables.table import as_frame, known_names, spelt_names
from analysis_lib.data.text import as_label, find_label
from analysis_lib.errors import InputError, listing, look_up, suggestion

Transform = dict[str, Any]

POWERS = {"log": 0.0, "root": 0.5, "inverse": -1.0, "square": 2.0, "cube": 3.0}
"""Tukey's ladder, on which the logarithm takes the place of the power 0."""
_COMPANIONS = {
    "method": "shift",
    "power": "shift",
    "quantiles": "labels",
    "breaks": "labels",
    "merge": None,
    "recode": None,
}


def fit_transforms(
    frame: Any, transforms: Mapping[str, Any], weights: ArrayLike | None = None
) -> dict[str, Transform]:
    """Check the transforms of a DataFrame's columns, and settle all that depends on its rows.

    Parameters
    ----------
    frame : DataFrame
    transforms : mapping
        By column, "log", "root", "inverse", "square" or "cube", or a mapping with one of the keys
        `method`, `power`, `quantiles`, `breaks` and `merge`, as in the config.
    weights : (rows,) array, optional
        For quantiles.

    Returns
    -------
    dict
        Plain values, for `apply_transforms`.
    """
    frame = as_frame(frame, "frame")
    masses, fitted = checked_weights(weights, len(frame)), {}
    for name in known_names(transforms, list(frame.columns), "transform"):
        transform = spelt_out(name, transforms[name])
        if "merge" in transform:
            transform = {"recode": _recoding(frame[name], transform["merge"])}
        if count := transform.pop("quantiles", None):
            transform["breaks"] = _quantile_breaks(frame[name], masses, count)
        if "breaks" in transform:
            transform = _labelled(name, transform["breaks"], transform.get("labels"))
        fitted[name] = transform
    return fitted


def apply_transforms(frame: Any, fitted: Mapping[str, Transform]) -> Any:
    """Return a DataFrame with those of its columns transformed that have a fitted transform.

    Each row's result is its own. Missing values stay missing, and unknown categories unchanged.
    """
    import pandas as pd

    frame = as_frame(frame, "frame").copy(deep=False)
    for name, transform in fitted.items():
        if name not in frame:
            continue
        if "recode" in transform:
            codes, levels = Spelt(frame[name]).categories()
            renamed = [transform["recode"].get(level, level) for level in levels]
            merged = list(dict.fromkeys(renamed))
            places = np.array([*map(merged.index, renamed), -1])[codes]
            frame[name] = pd.Categorical.from_codes(
                places, merged, getattr(frame[name].dtype, "ordered", False)
            )
        elif "breaks" in transform:
            values = _numbers(frame[name])
            places = np.where(np.isnan(values), -1, np.searchsorted(transform["breaks"], values))
            frame[name] = pd.Categorical.from_codes(places, transform["labels"])
        else:
            frame[name] = _checked_function(frame[name], transform)
    return frame


def spelt_out(name: str, transform: str | Mapping[str, Any]) -> Transform:
    """Return a column's transform as a mapping without empty keys, refusing a mix of two."""
    given = {"method": transform} if isinstance(transform, str) else transform
    given = {key: value for key, value in given.items() if value is not None}
    action = next((key for key in _COMPANIONS if key in given), None)
    if action is None or set(given) - {action, _COMPANIONS[action]}:
        raise InputError(
            f'The transform of "{name}" has {listing(given) or "no key"}. Give one of `method` or '
            "`power` (perhaps with `shift`), `quantiles` or `breaks` (perhaps with `labels`), and "
            "`merge`.",
            "transform",
        )
    return given


def power_of(transform: Transform) -> float | None:
    """Return a transform's place on Tukey's ladder; none if it makes categories."""
    if "method" in transform:
        return look_up(POWERS, transform["method"], "transform")
    return transform.get("power")


def function_values(values: Floats, transform: Transform) -> Floats:
    """Return a logarithm or a power, which is not finite where it does not exist."""
    power, shifted = power_of(transform), values + transform.get("shift", 0)
    with np.errstate(all="ignore"):
        return shifted**power if power else np.log(shifted)


def formula(name: str, transform: Transform) -> str:
    """Spell a logarithm or a power of a column, such as `log(visits + 1)`."""
    power, shift = power_of(transform), transform.get("shift", 0)
    inner = f"{name} {'−' if shift < 0 else '+'} {abs(shift):g}" if shift else name
    if not power:
        return f"log({inner})"
    inner = f"({inner})" if shift else inner
    return {0.5: f"√{inner}", -1: f"1 / {inner}"}.get(power, f"{inner}^{power:g}")


def _numbers(column: Any) -> Floats:
    if column.dtype.name == "category" and column.notna().any():
        raise InputError(
            f'"{column.name}" is read as categories, and this transform needs numbers. '
            "Use `merge`, or have the column read as numbers.",
            "transform",
        )
    return read_numbers(column)


def _checked_function(column: Any, transform: Transform) -> Floats:
    values = _numbers(column)
    results = function_values(values, transform)
    if len(bad := np.flatnonzero(~np.isfinite(results) & ~np.isnan(values))):
        others = f" {len(bad):,} rows are concerned." if len(bad) > 1 else ""
        shift = 1 - np.nanmin(values)
        remedy = f"give the transform `shift: {shift:g}`" if shift >= 1 else "use another transform"
        raise InputError(
            f'Row {column.index[bad[0]]}, column "{column.name}" holds {values[bad[0]]:g}, for '
            f"which {formula(column.name, transform)} has no value.{others} Correct it, list it "
            f"under `missing` if it is a code, or {remedy}.",
            "transform",
        )
    return results


def _quantile_breaks(column: Any, weights: Floats, count: int) -> list[float]:
    """Return the least values up to which lie 1, 2... parts of the weight. Ties stay together."""
    values = _numbers(column)
    known = ~np.isnan(values) & (weights > 0)
    distinct, places = np.unique(values[known], return_inverse=True)
    if len(distinct) < 2 or count < 2:
        raise InputError(
            f'"{column.name}" cannot be cut: that takes two classes and two different values.',
            "transform",
        )
    ends = np.cumsum(np.bincount(places, weights[known]))
    cuts = np.searchsorted(ends, np.arange(1, count) / count * ends[-1] * (1 - TIE))
    return distinct[np.unique(cuts.clip(max=len(distinct) - 2))].tolist()


def _labelled(name: str, breaks: list[float], labels: list[str] | None) -> Transform:
    breaks = [float(each) for each in breaks]
    if not breaks or not all(low < high for low, high in pairwise(breaks)):
        raise InputError(f'List the breaks of "{name}" from the lowest, once each.', "transform")
    ends = next(
        spelt
        for digits in range(6, 18)
        if len(set(spelt := [f"{each:.{digits}g}" for each in breaks])) == len(breaks)
    )
    middles = [f"over {low} to {high}" for low, high in pairwise(ends)]
    labels = [as_label(x) for x in labels or [f"up to {ends[0]}", *middles, f"over {ends[-1]}"]]
    if not len(labels) == len(set(labels) - {""}) == len(breaks) + 1:
        raise InputError(
            f'"{name}" is cut at {listing(ends, quote=False)}. Give {len(breaks) + 1} different '
            "labels, one for each class.",
            "transform",
        )
    return {"breaks": breaks, "labels": labels}


def _recoding(column: Any, merge: Mapping[str, list[str]]) -> dict[str, str]:
    levels, recoding = Spelt(column).categories()[1], dict[str, str]()
    for new, members in merge.items():
        for member in map(as_label, spelt_names(members)):
            if (old := find_label(member, levels)) is None:
                raise InputError(
                    f'"{column.name}" has no category "{member}". {suggestion(member, levels)}',
                    "transform",
                )
            if recoding.setdefault(old, as_label(new)) != as_label(new):
                raise InputError(
                    f'"{old}" of "{column.name}" is merged into both "{recoding[old]}" and '
                    f'"{new}". Keep one.',
                    "transform",
                )
    return recoding
