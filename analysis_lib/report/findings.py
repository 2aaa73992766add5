"""What the report and the exports are written from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from analysis_lib.arrays import Floats, Indices
from analysis_lib.clustering.tree import Tree
from analysis_lib.criteria.choice import Choice
from analysis_lib.criteria.solutions import Run, Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.distances.space import Space
from analysis_lib.kinds.registry import Dissimilarity
from analysis_lib.regression.results import Groups, Models
from analysis_lib.reuse.typing_tool import TypingTool
from analysis_lib.validation.appraisal import Appraisals
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.sweep import Rivals, rivals_of
from analysis_lib.validation.valleys import Valleys
from analysis_lib.validation.verdict import Stability, Verdict, verdict_on


class Provenance(NamedTuple):
    """Which dataset of which study this is, and the file that it came from."""

    name: str
    title: str
    kind: Any
    file: str
    sha256: str | None
    """None for a frame."""


@dataclass(frozen=True, eq=False)
class Findings:
    """A dataset, all its solutions and the chosen one."""

    dataset: Dataset
    runs: list[Run]
    choice: Choice
    attributes: Attributes | None
    dissimilarities: Mapping[str, Dissimilarity]
    evidence: Evidence | None = None
    """The sweep against null models, if any was run."""
    stability: Stability | None = None
    """None for a partition that was made elsewhere."""
    appraisals: Sequence[Appraisals] = ()
    """For each distance, unless validation is off."""
    is_validated: bool = False
    """Whether the job was given the results of resampling, without which there is no verdict."""
    seed: int = 1
    models: Models | None = None
    groups: Groups | None = None
    typing_tool: TypingTool | None = None

    @cached_property
    def verdict(self) -> Verdict | None:
        weights = self.dataset.cases.row_weights
        if not self.is_validated:
            return None
        return verdict_on(self.chosen, weights, self.valleys, self.evidence, self.stability)

    @cached_property
    def appraised(self) -> Appraisals:
        """By solution. For the chosen one, the fuller resampling replaces the first."""
        known = {key: found for each in self.appraisals for key, found in each.items()}
        if self.stability:
            key = self.chosen.key
            known[key] = known[key]._replace(jaccards=self.stability.mean_jaccards)
        return known

    @property
    def valleys(self) -> Valleys:
        return self.appraised[self.chosen.key].valleys

    def jaccard(self, solution: Solution) -> float | None:
        """Return the mean over a solution's clusters, by weight, if it was resampled."""
        found = self.appraised.get(solution.key)
        return (
            None if not found or found.jaccards is None else float(solution.shares @ found.jaccards)
        )

    def explained(self, solution: Solution) -> float:
        """Return the share of `what_is_explained` that lies between a solution's clusters."""
        return solution.indices["R2sq" if self.space.measure.euclidean else "R2"]

    @property
    def what_is_explained(self) -> str:
        if self.space.analysis is not None:
            return "the variance on the axes kept"
        return "the variance" if self.space.measure.euclidean else "the differences between cases"

    def has_few_cases(self, solution: Solution) -> bool:
        return len(self.dataset.cases) < 3 * solution.k

    @property
    def beside(self) -> Solution | None:
        return next((each for each in self.solutions if each.key == self.choice.beside), None)

    @cached_property
    def rivals(self) -> Rivals:
        return rivals_of(self.chosen, self.solutions, self.dataset.cases.row_weights)

    @property
    def consistency(self) -> Floats:
        """By row: across the sweep or, if no other solution has this k, across resamples."""
        if self.rivals.solutions or self.stability is None:
            return self.rivals.consistency
        return self.stability.consistency

    @cached_property
    def space(self) -> Space:
        """The chosen distance. On large data no matrix is `stored`, and none must be asked for."""
        return self.dissimilarities[self.chosen.distance].space

    @property
    def chosen_run(self) -> Run:
        return next(run for run in self.runs if run.solutions[0].key[:2] == self.chosen.key[:2])

    @property
    def chosen(self) -> Solution:
        return self.choice.solution

    @cached_property
    def solutions(self) -> list[Solution]:
        return [solution for run in self.runs for solution in run.solutions]

    @cached_property
    def tree(self) -> tuple[str, Tree] | None:
        """The chosen algorithm and its tree, or else the first tree on the chosen distance."""
        trees = {
            run.solutions[0].algorithm: run.tree
            for run in self.runs
            if run.tree and run.solutions[0].distance == self.chosen.distance
        }
        name = self.chosen.algorithm if self.chosen.algorithm in trees else next(iter(trees), "")
        return (name, trees[name]) if name and self.chosen.k <= trees[name].n_leaves else None

    @cached_property
    def row_numbers(self) -> Indices:
        """The place in memberships.csv of each row that was used, from 1."""
        known, used = self.attributes, self.dataset.used
        return 1 + (
            known.places[used] if known and known.gaps and known.places is not None else used
        )

    @cached_property
    def row_names(self) -> list[str]:
        """The id of each row that was used, if the report may show them."""
        if self.attributes and self.attributes.are_shown:
            return self.attributes.ids[self.dataset.used].tolist()
        return []
