"""Short names for clusters, from their strongest test values."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import decreasing_order, ratio
from analysis_lib.describe.column_profiles import DISTINCTIVE, CategoryProfile, NumberProfile

# Among very many rows any gap has a large test value, so it must also be large enough to matter.
_LEAST_DEVIATIONS = 0.2
_LEAST_POINTS = 5
_PLAIN_TO_SEE = 0.8  # deviations; among very few rows no gap has a large test value
_FULL_STOP = r"(?<=[^\W\d]{4})\.$"  # of a sentence, and not of "etc." or "U.S."
UNREMARKABLE = "Near the average"


class _Trait(NamedTuple):
    strength: float
    words: str


def answer_title(question: str, answer: str) -> str:
    """Write "region: north", but "no sugar" for an answer that repeats its question."""
    asked, given = (re.sub(r"[\W_]+", " ", f" {x} ".casefold()) for x in (question, answer))
    return (
        answer if len(asked.strip()) > 2 and asked in given else f"{question.rstrip(':')}: {answer}"
    )


def in_prose(title: str) -> str:
    """Put quotation marks around a title of several words, which may be a whole sentence."""
    if " " not in title:
        return title
    return f"“{re.sub(_FULL_STOP, '', title)}”"


def category_title(name: str) -> str:
    """Word a category of a factorial analysis, which is named `question=answer`."""
    question, _, answer = name.partition("=")
    return answer_title(question, answer)


def names_from_profiles(
    k: int,
    profiles: Mapping[str, NumberProfile | CategoryProfile],
    levels: Mapping[str, Sequence[object]] | None = None,
    traits: int = 2,
) -> list[str]:
    """Give each of k clusters a name of its own, such as "High income, region: north".

    `profiles` and `levels`, the names of the categories, are keyed by variable. A name takes up
    to `traits` variables, and one more if that tells two clusters apart.
    """
    phrases = [_phrases(label, profiles, levels or {}) for label in range(k)]
    short = Counter(frozenset(each[:traits]) for each in phrases)
    names = [
        ", ".join(each[: traits + (short[frozenset(each[:traits])] > 1)]) or UNREMARKABLE
        for each in phrases
    ]
    names = [
        name[0].upper() + name[1:] if name.startswith(("high ", "low ")) else name for name in names
    ]
    uses = Counter(names)
    return [f"{name} ({label + 1})" if uses[name] > 1 else name for label, name in enumerate(names)]


def _phrases(
    label: int,
    profiles: Mapping[str, NumberProfile | CategoryProfile],
    levels: Mapping[str, Sequence[object]],
) -> list[str]:
    """Word what each variable says of a cluster, most telling first."""
    found = []
    for name, profile in profiles.items():
        if isinstance(profile, NumberProfile):
            value = profile.test_values[label]
            gap = ratio(abs(profile.means[label] - profile.mean), profile.deviation, undefined=0)
            if gap >= _LEAST_DEVIATIONS:
                strength = max(abs(value), DISTINCTIVE if gap >= _PLAIN_TO_SEE else 0)
                found.append(_Trait(strength, f"{'high' if value > 0 else 'low'} {in_prose(name)}"))
        elif profile.counts.size:
            telling = profile.category_in_cluster[label] - profile.overall >= _LEAST_POINTS
            values = np.where(telling, profile.test_values[label], 0)
            level = int(values.argmax())
            answer = levels[name][level] if name in levels else level
            found.append(_Trait(values[level], answer_title(name, str(answer))))
    found = [trait for trait in found if trait.strength >= DISTINCTIVE]
    if not found:
        return []
    order = decreasing_order(np.array([trait.strength for trait in found]))
    return [found[place].words for place in order]
