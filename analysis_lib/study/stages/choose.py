"""The solution that a study keeps, with the names of its clusters."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from analysis_lib.criteria.choice import Choice, choose, most_clusters
from analysis_lib.criteria.solutions import Run, Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError
from analysis_lib.study.jobs import Settings, module_of
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.selection import choose_with_evidence


def choose_solution(
    sample: Dataset,
    runs: list[Run],
    attributes: Attributes | None,
    find_space: Callable[[str], Space],
    settings: Settings,
    evidence: Evidence | None = None,
) -> Choice:
    """Apply the rule to the solutions that the config's `choose` leaves open."""
    candidates = [
        solution
        for run in runs
        for solution in run.solutions
        if [solution.distance, solution.algorithm] in settings["candidates"]
        and settings["k"] in (None, solution.k)
    ]
    if not candidates:
        raise InputError(
            f"No solution kept {settings['k']} clusters. Choose another k, or lower min_size."
        )
    most = most_clusters(sample.cases)
    candidates = [each for each in candidates if each.k <= most] or candidates
    choice = choose_with_evidence(candidates, evidence) if evidence else choose(candidates)
    solution = replace(choice.solution, names=_names(sample, choice.solution, attributes, settings))
    if solution.is_estimated:
        from analysis_lib.criteria.sampled import sampled_silhouettes

        measure = find_space(solution.distance).measure
        widths = sampled_silhouettes(sample.cases, measure, solution.labels, settings["seed"])
        solution = replace(solution, silhouettes=widths)
    return replace(choice, solution=solution)


def _names(
    sample: Dataset, solution: Solution, attributes: Attributes | None, settings: Settings
) -> tuple[str, ...]:
    names = (
        settings["names"]
        or solution.names
        or module_of(settings).cluster_names(sample, solution, attributes, settings)
    )
    uses = Counter(names)
    return tuple(name if uses[name] == 1 else f"{name} ({n + 1})" for n, name in enumerate(names))
