"""Which solution to keep, once its borders, its stability and chance have been examined."""

from collections.abc import Sequence
from dataclasses import replace

from analysis_lib.criteria.choice import MARGIN, Choice, Rule, choose, is_eligible
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.cases import Cases
from analysis_lib.validation.appraisal import Appraisals
from analysis_lib.validation.evidence import VALLEY_LEVEL, Evidence
from analysis_lib.validation.valleys import EVEN_GAP, Valleys
from analysis_lib.validation.verdict import STABLE, is_stable


def choose_validated(
    candidates: Sequence[Solution], cases: Cases, appraisals: Appraisals, evidence: Evidence | None
) -> Choice:
    """Apply the rule of docs/validation.md.

    1. Set aside the solutions with a tiny cluster, and then the unstable ones.
    2. Keep the most clusters that are types or, failing that, have valleys between them.
    3. Prefer the mixture with the lowest ICL if it has more classes, and they are no mere slices.
    4. Without types, keep the most clusters that are each stable, if they outdo that mixture.
    5. If there is none of these, keep the most stable solution.
    """
    plain = choose(candidates, cases)
    jaccards = {x: found for x in candidates if (found := appraisals[x.key].jaccards) is not None}
    if not (pool := [x for x in jaccards if is_eligible(x, cases)] or [*jaccards]):
        return plain

    def steadiness(solution: Solution) -> tuple[float, float]:
        return round(float(solution.shares @ jaccards[solution]), 9), round(
            solution.indices["ASWw"], 9
        )

    def merits(solution: Solution) -> tuple[float, ...]:
        return solution.k, *steadiness(solution)

    def finest(solutions: Sequence[Solution]) -> Solution | None:
        return max(solutions, key=merits, default=None)

    def outdoes(solution: Solution, other: Solution) -> bool:
        (stability, width), rival = steadiness(solution), steadiness(other)
        return solution.k >= other.k and stability > rival[0] and width > rival[1] + MARGIN

    def kept(solution: Solution, rule: Rule, other: Solution | None = None) -> Choice:
        return replace(plain, solution=solution, rule=rule, beside=other.key if other else None)

    stable = [each for each in pool if is_stable(each.shares, jaccards[each])]
    parted = [each for each in stable if appraisals[each.key].valleys.part_all]
    # Valleys that chance could explain make no types, but are still the best places to cut.
    types = [x for x in parted if evidence and evidence.is_separated(x.key)] or parted
    best = finest([each for each in types if not _may_be_luck(each, types, appraisals)])
    firm = [each for each in stable if jaccards[each].min() >= STABLE]
    models = [*filter(_finds_classes, firm)] or [*filter(_finds_classes, stable)]
    mixture = min(models, key=lambda each: each.indices["ICL"], default=None)
    if not best:
        rivals = [x for x in firm if not mixture or outdoes(x, mixture)]
        if summary := finest(rivals):
            return kept(summary, "detail")
        return kept(mixture, "mixture") if mixture else kept(max(pool, key=steadiness), "stability")
    if mixture and mixture in types and mixture.k == best.k:
        return kept(mixture, "types")
    if mixture and mixture.k > best.k:
        if _are_slices(mixture, appraisals[mixture.key].valleys, best.k):
            return kept(best, "types", mixture)
        return kept(mixture, "mixture", best)
    return kept(best, "types", finest([each for each in firm if each.k > best.k]))


def _are_slices(mixture: Solution, valleys: Valleys, types: int) -> bool:
    """Whether its further classes may only mend the model's fit to the types.

    It takes several bells to cover a skewed group, and several latent classes wherever answers go
    together within a type.
    """
    is_latent = not mixture.model.model.variables.count
    adds_none = valleys.n_families == types or (is_latent and valleys.n_families < types)
    return adds_none and valleys.borders[0].gap < EVEN_GAP


def _may_be_luck(solution: Solution, types: list[Solution], appraisals: Appraisals) -> bool:
    """Whether it has a faint valley, and a clearly lower silhouette than fewer types have.

    Every type can be cut in many ways, and one of these now and then falls on a thin patch.
    """
    width = solution.indices["ASWw"] + MARGIN
    is_worse = any(x.k < solution.k and x.indices["ASWw"] > width for x in types)
    return is_worse and appraisals[solution.key].valleys.p_value > VALLEY_LEVEL


def _finds_classes(solution: Solution) -> bool:
    """Whether this is a sound mixture model, with a lower ICL than a single class has."""
    return "ICL" in solution.indices and solution.model.is_supported
