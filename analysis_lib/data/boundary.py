"""What every function gains by being an `al.` name. The library calls the bare ones, on arrays.

- An argument of another kind than its annotation says is refused, in a sentence.
- Arguments that have a value per row are aligned on the index of the data.
- A number for `k` (or `ks`) gives one result, and a list gives a list of them.
- What is annotated `ByRow`, `OnAxes` or `ByColumn` gets the labels of the data. A result that
  computes such arrays on request has a field `labelled`: set on the way out, unset on the way in.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import fields, is_dataclass
from functools import cache, wraps
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import numpy as np

from analysis_lib.data.frames import (
    ByColumn,
    ByRow,
    OnAxes,
    aligned,
    index_of,
    is_pandas,
    labelled,
    on_axes,
)
from analysis_lib.errors import InputError, ks_of, wrong_kind

_PER_ROW = {
    *("labels", "partitions", "weights", "scores", "names", "strata", "units", "variable"),
    *("populations", "deviations"),
    *("groups", "covariate", "covariates", "predictors", "outcome", "outcomes", "choices"),
}
_PLAIN_KINDS: dict[Any, tuple[Any, str]] = {
    NoneType: (NoneType, ""),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
    bool: ((Integral, np.bool_), "True or False"),
    Mapping: (Mapping, "a dict"),
    Iterable: (Iterable, "a list"),
    Sequence: (Iterable, "a list"),
    Callable: (Callable, "a function"),
}
_MAKERS = {
    "Distances": "al.sequence_distances, al.table_distances or al.Distances.from_matrix",
    "Sequences": "al.Sequences.from_wide",
    "Factorial": "al.pca, al.mca, al.famd or al.ca",
    "Tree": "al.hierarchical or al.ward",
}


def public(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function as users call it."""
    signature = inspect.signature(function)
    kinds = {
        name: each.annotation
        for name, each in signature.parameters.items()
        if each.kind is not each.VAR_KEYWORD
    }

    @wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        if "ks" in kinds and "k" in options:
            options["ks"] = options.pop("k")
        bound = signature.bind(*args, **options)
        given = bound.arguments
        if kinds.get("k") is int and isinstance(given.get("k"), Iterable):
            fixed = {name: x for name, x in given.items() if name in kinds}
            return [call(**fixed | options | {"k": k}) for k in ks_of(given["k"])]
        is_one_k = isinstance(given.get("ks"), Integral)
        if "ks" in given:
            given["ks"] = ks_of(given["ks"])
        data = next(iter(given.values()), None)
        index = index_of(data)
        for name in [name for name in given if name in kinds]:
            _check_kind(name, given[name], kinds[name])
            if name in _PER_ROW:
                index = index_of(given[name]) if index is None else index
                given[name] = _all_aligned(given[name], index, name)
            elif getattr(given[name], "labelled", None) is True:
                given[name] = _with(given[name], labelled=False)
        result = function(*bound.args, **bound.kwargs)
        result = result[0] if is_one_k and isinstance(result, list) else result
        columns = getattr(data, "columns" if is_pandas(data) else "axis_names", None)
        return _labelled(result, signature.return_annotation, index, columns)

    return call


def _check_kind(name: str, value: Any, annotation: Any) -> None:
    if name in _PER_ROW and _is_ours(type(value)):
        hint = ", such as its .labels" if hasattr(value, "labels") else ""
        raise wrong_kind(name, value, f"one value per row{hint}")
    wanted = _wanted(annotation)
    if wanted and not any(isinstance(value, kind) for kind, _ in wanted):
        raise wrong_kind(name, value, " or ".join(words for _, words in wanted if words))


@cache
def _wanted(annotation: Any) -> list[tuple[Any, str]]:
    """List the classes that an annotation allows, each with its words for a message."""
    is_union = get_origin(annotation) in (Union, UnionType)
    wanted = []
    for kind in get_args(annotation) if is_union else [annotation]:
        if _is_ours(kind):
            makers = _MAKERS.get(kind.__name__)
            wanted.append((kind, kind.__name__ + (f", made by {makers}" if makers else "")))
        elif plain := _PLAIN_KINDS.get(get_origin(kind) or kind):
            wanted.append(plain)
        else:
            return []  # it takes many kinds, and its own reader says what is wrong
    return wanted


def _is_ours(kind: Any) -> bool:
    return inspect.isclass(kind) and kind.__module__.startswith("analysis_lib.")


def _all_aligned(values: Any, index: Any, key: str) -> Any:
    if isinstance(values, Mapping):
        return {name: aligned(each, index, str(name)) for name, each in values.items()}
    if key != "partitions":
        return aligned(values, index, key)
    if is_pandas(values) or not isinstance(values, Iterable):
        raise InputError("Give the partitions as a list, with the labels of each.", key)
    return [aligned(each, index, key) for each in values]


def _labelled(result: Any, annotation: Any, index: Any, columns: Any) -> Any:
    if index is None and columns is None:
        return result
    if annotation is ByRow:
        if isinstance(result, dict):
            return {name: labelled(each, index) for name, each in result.items()}
        return labelled(result, index)
    if annotation is OnAxes:
        return on_axes(result, index)
    if annotation is ByColumn:
        return labelled(result, None, columns)
    if isinstance(result, list):
        return [_labelled(each, None, index, columns) for each in result]
    if not is_dataclass(result):
        return result
    changes = {
        each.name: _labelled(getattr(result, each.name), each.type, index, columns)
        for each in fields(result)
        if each.type is ByRow or each.type is OnAxes or each.type is ByColumn
    }
    if hasattr(result, "labelled"):
        changes["labelled"] = True
    return _with(result, **changes) if changes else result


def _with(result: Any, **changes: Any) -> Any:
    """Do as `dataclasses.replace`, but keep what the result has cached."""
    changed = copy(result)
    vars(changed).update(changes)
    return changed
