"""Settle which algorithms run on which distances, and among which of them to choose."""

import numpy as np

from analysis_lib.clustering.algorithms import Need, need_of
from analysis_lib.criteria.solutions import EXACT_UP_TO
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.features import features_of
from analysis_lib.distances.space import Space
from analysis_lib.distances.table_space import embedded
from analysis_lib.errors import InputError, listing, suggestion
from analysis_lib.kinds.registry import KINDS
from analysis_lib.reading.sources import Sources
from analysis_lib.settings.dataset import Choose, DatasetSettings
from analysis_lib.settings.methods import Variant
from analysis_lib.settings.problems import Problems
from analysis_lib.settings.sweep import Sweep

LARGE = 20_000
"""Distinct cases. Above, the default algorithms are those that need no matrix."""


def plan_sweep(
    settings: DatasetSettings,
    distances: list[Variant],
    dataset: Dataset | None,
    sources: Sources,
    seed: int,
    problems: Problems,
) -> Sweep:
    """Try each distance on the data, and keep the algorithms that can work on it."""
    kind, sweep = KINDS[settings.kind], Sweep(settings.kind, seed, settings.ks())
    is_large = dataset is not None and len(dataset.cases) > LARGE
    defaults = kind.large_algorithms if is_large else kind.default_algorithms
    wanted = [[Variant(name, name) for name in names] for names in defaults]
    if settings.validation:  # without it the silhouette chooses, and would pass a model over
        wanted += [[model] for model in kind.default_models(distances)]
    with problems.at():
        wanted = [[each] for each in settings.algorithm_variants()] or wanted
    sweep.algorithms = {each.name: each for alternatives in wanted for each in alternatives}
    tried = dataset
    if dataset is None:
        with problems.at():
            tried = kind.stand_in(settings)
    else:
        _cap_ks(sweep, dataset, problems)
    for distance in distances:
        sweep.distances[distance.name] = distance
        with problems.at(*distance.place):
            distance = kind.with_files_read(distance, sources, settings)
            sweep.distances[distance.name] = distance
            if tried is not None:
                _pair(sweep, distance.name, kind.space(tried.data, distance), wanted, problems)
    if running := {name for names in sweep.pairs.values() for name in names}:
        for idle in [name for name in sweep.algorithms if name not in running]:
            each = sweep.algorithms.pop(idle)
            if settings.algorithms:
                problems.add(each.place, _unsuited(each))
    return sweep


def _cap_ks(sweep: Sweep, dataset: Dataset, problems: Problems) -> None:
    if (most := len(dataset.cases.weights)) < 2:
        problems.add(
            (),
            "All the rows that have a weight are identical, so there is nothing to cluster. "
            "Check the path and the columns.",
        )
    sweep.ks = sorted({min(k, most) for k in sweep.ks})


def _pair(
    sweep: Sweep, distance: str, space: Space, wanted: list[list[Variant]], problems: Problems
) -> None:
    needs = sweep.pairs[distance] = {}
    for alternatives in wanted:
        if each := next((x for x in alternatives if _need(x, space)), None):
            needs[each.name] = _need(each, space) or "measure"
            if centres := each.options.get("centres"):
                with problems.at(*each.place):
                    sweep.fixed_ks[each.name] = len(embedded(space, centres))
            if each.method == "mixture" and sweep.kind != "table":
                problems.add(each.place, "mixture is for kind: table. Use pam, ward or fuzzy.")
            if each.method == "rules":
                with problems.at(*each.place):
                    _check_rules(sweep.kind, space, each)
    if not needs:
        raise InputError(_unsuited(wanted[0][0]))
    sweep.fitted[distance] = space.measure.fitted
    if space.analysis is not None:
        sweep.axes[distance] = space.analysis.axes
    if space.stored is None and ("matrix" in needs.values() or len(space.cases) <= EXACT_UP_TO):
        size = len(space.cases) ** 2 * np.dtype(space.measure.dtype).itemsize
        sweep.matrix_bytes[distance] = size


def _check_rules(kind: str, space: Space, rules: Variant) -> None:
    if kind == "contingency":
        raise InputError(
            "Rules on counts would part rows by their size. Use ward, or give each row's "
            "percentages as a dataset of kind table."
        )
    features_of(space.data, rules.options.get("properties"))


def _need(algorithm: Variant, space: Space) -> Need | None:
    """Say what an algorithm asks of a space, if the space can give it."""
    if algorithm.method == "given":
        return "measure"
    need = need_of(algorithm.method, algorithm.options, space.points is not None)
    lacks = {"points": space.points is None, "data": space.data is None}
    return None if lacks.get(need) else need


def _unsuited(algorithm: Variant) -> str:
    if need_of(algorithm.method, algorithm.options, False) == "data":
        return f"{algorithm.method} needs the data themselves, not distances. Use pam or ward."
    return (
        f"{algorithm.method} needs coordinates, which this distance does not give. "
        "Add pam or ward, or use a Euclidean distance on a table."
    )


def candidates_in(
    sweep: Sweep, choose: Choose, is_read: bool, problems: Problems
) -> list[tuple[str, str]]:
    """List the pairs of a distance and an algorithm that `choose` leaves open."""
    if any(map(problems.any_within, ("distances", "algorithms", "k"))):
        return []
    distances: list[str] = []
    algorithms: list[str] = []
    with problems.at("choose"):
        distances = _matching(sweep.distances, choose.distance, "distance")
    with problems.at("choose"):
        algorithms = _matching(sweep.algorithms, choose.algorithm, "algorithm")
    pairs = [(name, each) for name in distances for each in sweep.pairs.get(name, algorithms)]
    candidates = [pair for pair in pairs if pair[1] in algorithms]
    if algorithms and pairs and not candidates:
        problems.add(("choose",), "This algorithm needs coordinates: choose a Euclidean distance.")
    if (
        isinstance(choose.names, list)
        and choose.names
        and choose.k
        and len(choose.names) != choose.k
    ):
        problems.add(
            ("choose", "names"),
            f"There are {len(choose.names)} names for {choose.k} clusters. Give one each.",
        )
    ks = {k for name in algorithms for k in sweep.ks_of(name)}
    if is_read and ks and choose.fixed_k and choose.fixed_k not in ks:
        problems.add(
            ("choose", "k" if choose.k else "names"),
            f"No solution has {choose.fixed_k} clusters: those tried have "
            f"{listing(sorted(ks), 20, quote=False)}. Choose one of these, or widen k.",
        )
    return candidates


def _matching(variants: dict[str, Variant], wanted: str | None, key: str) -> list[str]:
    """Return the variant that is wanted, or all those of the wanted entry."""
    if wanted in variants:
        return [wanted]
    if found := [name for name, each in variants.items() if wanted in (None, each.entry)]:
        return found
    advice = suggestion(wanted, variants)
    raise InputError(f'"{wanted}" is not among the {key}s tried. {advice}', key)
