"""Which solution to keep, once data without types have shown what chance can do."""

from collections.abc import Sequence

import numpy as np

from analysis_lib.criteria.choice import MARGIN, Choice, choose, is_eligible
from analysis_lib.criteria.solutions import Solution
from analysis_lib.validation.evidence import Evidence

_BEND = 0.025


def choose_with_evidence(candidates: Sequence[Solution], evidence: Evidence) -> Choice:
    """Among the eligible solutions that beat the null models, keep the one that beats them most.

    The silhouette favours a few broad groups over the types within them, so a finer solution is
    preferred if all its clusters are clear-cut. If nothing beats the null models, the
    silhouette alone decides.
    """
    pool = [each for each in candidates if is_eligible(each) and evidence.is_separated(each.key)]
    if not pool:
        return choose(candidates)

    def excess(solution: Solution) -> float:
        return round(solution.indices["ASWw"] - evidence.chance[solution.distance, solution.k], 9)

    pool.sort(key=excess, reverse=True)
    close = [each for each in pool if excess(each) >= excess(pool[0]) - MARGIN]
    best = min(close, key=lambda each: each.k)
    finer = [each for each in pool if each.k > best.k and evidence.is_clear_cut(each.key)]
    if evidence.has_answers:  # splitting a type by the answer to one question leaves a gap too
        finer = [each for each in finer if _is_at_a_bend(each, candidates)]
    kept = max(finer, key=lambda each: each.k, default=best)
    widest = max(each.indices["ASWw"] for each in pool)
    return Choice(kept, len(candidates), widest, "gap" if finer else "excess")


def _is_at_a_bend(solution: Solution, candidates: Sequence[Solution]) -> bool:
    """Whether the silhouette falls clearly faster after this k than before it."""
    curve = {x.k: x.indices["ASWw"] for x in candidates if x.key[:2] == solution.key[:2]}
    before, at, after = (curve.get(solution.k + step, np.nan) for step in (-1, 0, 1))
    return bool((at - after) - (before - at) >= _BEND)
