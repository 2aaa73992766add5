"""The solution that a study keeps, with the names of its clusters."""

from collections import Counter
from dataclasses import replace

from analysis_lib.criteria.choice import Choice, choose
from analysis_lib.criteria.solutions import Run
from analysis_lib.data.sample import Attributes, Sample
from analysis_lib.study.jobs import Settings, module_of


def choose_solution(
    sample: Sample, runs: list[Run], attributes: Attributes | None, settings: Settings
) -> Choice:
    """Apply the rule to the solutions that the config's `choose` leaves open."""
    choice = choose(
        [
            solution
            for run in runs
            for solution in run.solutions
            if [solution.distance, solution.algorithm] in settings["candidates"]
            and settings["k"] in (None, solution.k)
        ]
    )
    solution = choice.solution
    names = (
        settings["names"]
        or solution.names
        or module_of(settings).cluster_names(sample, solution, attributes, settings)
    )
    uses = Counter(names)
    distinct = [name if uses[name] == 1 else f"{name} ({n + 1})" for n, name in enumerate(names)]
    return replace(choice, solution=replace(solution, names=tuple(distinct)))
