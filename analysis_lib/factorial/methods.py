"""The factorial methods by name, and the choice of one from the types of the columns."""

from collections.abc import Callable, Iterable
from typing import Any

from numpy.typing import ArrayLike

from analysis_lib.data.cases import WeightType
from analysis_lib.data.tables.table import Table, spelt_names
from analysis_lib.errors import check_options, look_up, options_of
from analysis_lib.factorial.analysis import Factorial
from analysis_lib.factorial.ca import ca
from analysis_lib.factorial.mca import famd, mca
from analysis_lib.factorial.pca import pca

METHODS: dict[str, Callable[..., Factorial]] = {"pca": pca, "ca": ca, "mca": mca, "famd": famd}
STUDY_SETTINGS: dict[str, Any] = {
    "method": None,
    "axes": None,
    "standardise": True,
    "rare": 0.02,
    "missing": "average",
}
"""The defaults of an analysis whose axes are to be clustered."""
_OPTIONS = {name: list(options_of(function)) for name, function in METHODS.items()}


def method_for(table: Table, supplementary: Iterable[object] = ()) -> str:
    """Name the method that suits the active columns: numbers, categories or both."""
    others = set(spelt_names(supplementary))
    if others.issuperset(table.categorical):
        return "pca"
    return "mca" if others.issuperset(table.numeric) else "famd"


def factorial_analysis(
    data: Any,
    method: str | None = None,
    axes: int | None = None,
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
    **options: Any,
) -> Factorial:
    """Run the method of that name or, by default, the one that suits the columns.

    Parameters
    ----------
    data : (rows, columns) DataFrame, array or Table
    method : "pca", "ca", "mca" or "famd", optional
    axes, weights, weight_type, **options
        As for that method, whose result is returned.
    """
    if method is None:
        if not isinstance(data, Table):
            data = Table.from_frame(data, None, options.pop("categorical", ()))
        method = method_for(data, options.get("supplementary", ()))
    function = look_up(METHODS, method, "method")
    check_options(method, function, options)
    return function(data, axes, weights, weight_type=weight_type, **options)


def analyse(table: Table, settings: dict[str, Any], supplementary: Iterable[str] = ()) -> Factorial:
    """Run the analysis that a study's `factorial` settings describe.

    A table of counts carries its row totals as weights, so CA does not apply them again.
    """
    method = settings.get("method") or method_for(table, supplementary)
    function = look_up(METHODS, method, "method")
    options = {key: settings[key] for key in _OPTIONS[method] if key in settings}
    weights = table.weights > 0 if method == "ca" else None
    return function(table, settings.get("axes"), weights, supplementary=supplementary, **options)
