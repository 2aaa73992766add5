"""Numbers and names as the report spells them."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil
from typing import Any, TypeVar

from analysis_lib.criteria.solutions import Solution
from analysis_lib.errors import listing

Item = TypeVar("Item")

INDEX_TITLES = {
    "ASWw": "Average silhouette width, weighted",
    "HG": "Hubert’s gamma",
    "PBC": "Point-biserial correlation",
    "HC": "Hubert’s C (lower is better)",
    "CCC": "Cubic clustering criterion",
    "ASW": "Average silhouette width",
    "HGSD": "Hubert’s Somers’ D",
    "CH": "Calinski–Harabasz",
    "CHsq": "Calinski–Harabasz, squared distances",
    "Lerman": "Rank criterion (not a test)",
    "DeLaVega": "Net count of concordant pairs",
    "R2": "Share of discrepancy explained",
    "R2sq": "Share explained, squared distances",
}


def counted(count: int, noun: str) -> str:
    """Write `1 row` or `2,500 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(names: Iterable[object], most: int = 8) -> str:
    """List some names, each in quotation marks."""
    return listing((f"“{name}”" for name in names), most, quote=False)


def p_in_words(p_value: float) -> str:
    """Write `p = 0.032` or `p < 0.001`."""
    text = formatted(p_value, "p")
    return f"p {text}" if "<" in text else f"p = {text}"


def in_pages(items: Sequence[Item], most: int) -> Iterator[tuple[str, Sequence[Item]]]:
    """Share items evenly among the fewest figures, each with the ending of its name."""
    size = ceil(len(items) / ceil(len(items) / most))
    for page, first in enumerate(range(0, len(items), size), 1):
        yield f"-{page}" * (page > 1), items[first : first + size]


def formatted(value: Any, style: str) -> str:
    """Write a cell of a table; the style `p` is for a p-value, `n` for any scale.

    The style `share` is a whole percentage that never passes a small share off as none.
    """
    if value is None or value != value:
        return "–"
    if not style or isinstance(value, str):
        return str(value)
    if style == "p":
        return "< 0.001" if value < 0.001 else f"{value:.3f}"
    if style == "share":
        return "< 1%" if 0 < value <= 0.005 else f"{value:.0%}"
    if style == "n":
        style = ",.0f" if 999.5 <= abs(value) < 1e15 else ".4g"
    text = format(value, style)
    return text.replace("-", "−") if text.strip("-+0.%") else text.lstrip("-")


def index_style(index: str) -> str:
    if index == "DeLaVega":  # it grows as the fourth power of the number of rows
        return ".4g"
    return ",.1f" if index in ("CH", "CHsq", "CCC", "Lerman", "BIC", "ICL") else ".3f"


def span(numbers: Sequence[int]) -> str:
    """Write increasing whole numbers, as `2 to 10` if none is skipped."""
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]} to {numbers[-1]}"
    return ", ".join(map(str, numbers))


def distance_name(solution: Solution) -> str:
    given = solution.distance == "given"
    return "the given distances" if given else f"the distance “{solution.distance}”"


def solution_name(solution: Solution) -> str:
    return f"{solution.k} clusters by {solution.algorithm} on {distance_name(solution)}"
