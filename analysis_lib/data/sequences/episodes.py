"""From rows that each cover a stretch of time to one state per case and position.

Overlaps are settled tick by tick. Only then are ticks gathered into positions, so spells that
merely follow each other within a month do not count as overlapping.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis_lib.arrays import Codes, Flags, Indices
from analysis_lib.data.sequences.states import EMPTY, StateGrid
from analysis_lib.data.sequences.timeline import Timeline
from analysis_lib.data.text import as_label, find_label
from analysis_lib.errors import InputError, suggestion

_EXAMPLES = 3
_TICKS = {"numbers": "positions", "dates": "days", "clock": "seconds", "stamps": "seconds"}


class _Pieces(NamedTuple):
    """Stretches of one state that do not overlap, by case and then in the order of time."""

    cases: Indices
    starts: Indices
    stops: Indices
    states: Codes


def lay_out(
    timeline: Timeline, codes: Codes, states: list[str], priority: Iterable[object] = ()
) -> StateGrid:
    """Fill the positions from each row's state. Where rows overlap, `priority` lists who wins."""
    ranked = ranked_states(priority, states)
    pieces, overlaps = _without_overlaps(timeline, codes[timeline.sources], states, ranked)
    grid, n_shared = _by_position(timeline, pieces)
    notes = []
    if overlaps.any():
        notes.append(
            f"Different states overlap in {len(np.unique(pieces.cases[overlaps])):,} of the "
            f"{len(grid):,} cases ({_TICKS[timeline.scale]} concerned: "
            f"{(pieces.stops - pieces.starts)[overlaps].sum():,}). The declared priority decided."
        )
    if n_shared:
        unit, size = timeline.period
        word = unit if unit and size == 1 else "position"
        notes.append(
            f"Where the state changes within one {word}, the one that lasts longest was "
            f"kept, or else the earliest ({word}s concerned: {n_shared:,})."
        )
    if not timeline.kept.all():
        grid = grid.compress(timeline.kept, axis=1)
    return StateGrid(grid, states, timeline.kept_positions, notes, timeline.counting)


def ranked_states(priority: Iterable[object], states: list[str]) -> list[int]:
    """Return the codes of the states that `priority` lists, in its order."""
    ranked = []
    for name in map(as_label, [priority] if isinstance(priority, str) else priority):
        if (state := find_label(name, states)) is None:
            raise InputError(f'"{name}" is not a state. {suggestion(name, states)}', "priority")
        ranked.append(states.index(state))
    return list(dict.fromkeys(ranked))


def _without_overlaps(
    timeline: Timeline, codes: Codes, states: list[str], ranked: list[int]
) -> tuple[_Pieces, Flags]:
    """Cut time wherever a row starts or stops; flag the pieces that several states claimed."""
    rows = np.flatnonzero((codes != EMPTY) & (timeline.stops > timeline.starts))
    owners, codes = timeline.case_index.of_row[timeline.sources[rows]], codes[rows]
    # All the cases' times are laid end to end on one line.
    zeros = timeline.opening(0, np.arange(len(timeline.case_index)))
    ticks = np.array([timeline.starts[rows], timeline.stops[rows]]) - zeros[owners]
    room = ticks.max(initial=0) + 1
    ticks += owners * room
    order = np.argsort(ticks[0], kind="stable")
    if (ticks[0, order[1:]] >= ticks[1, order[:-1]]).all():  # no rows overlap: they are the pieces
        starts, stops = timeline.starts[rows[order]], timeline.stops[rows[order]]
        return _Pieces(owners[order], starts, stops, codes[order]), np.zeros(len(rows), bool)
    cuts, places = np.unique(ticks.ravel(), return_inverse=True)
    opens, closes = places.reshape(2, -1)
    cases = cuts // room
    cuts = cuts % room + zeros[cases]

    winners = np.full(len(cuts), EMPTY, np.int16)
    overlaps, unsettled = np.zeros((2, len(cuts)), bool)
    for state in [*ranked, *(code for code in range(len(states)) if code not in ranked)]:
        own = codes == state
        begun, ended = (np.bincount(x[own], minlength=len(cuts)) for x in (opens, closes))
        covered = np.cumsum(begun - ended) > 0
        lost = np.flatnonzero(covered & (winners != EMPTY))
        overlaps[lost] = True
        unsettled[lost] |= ~np.isin(winners[lost], ranked)
        winners[covered & (winners == EMPTY)] = state

    def example(piece: int) -> str:
        rivals = np.flatnonzero((opens <= piece) & (piece < closes))
        pair = rivals[0], rivals[codes[rivals] != codes[rivals[0]]][0]
        claims = [f'"{states[codes[x]]}" in row {timeline.rows[rows[x]]}' for x in pair]
        position = timeline.positions[timeline.place_of(cuts[piece], cases[piece])]
        case_id = timeline.case_index.ids.iloc[cases[piece]]
        return f'id "{case_id}" at {position}: {" and ".join(claims)}'

    if len(disputed := np.flatnonzero(unsettled)):
        disputed = disputed[np.unique(cases[disputed], return_index=True)[1]]
        raise InputError(
            f"Different states overlap in {len(disputed):,} of the {len(zeros):,} cases, such as "
            f"{'; '.join(map(example, disputed[:_EXAMPLES]))}. Correct the times, or list these "
            "states under priority, the winner first. For spells whose end is the next one's "
            "start, set end_included: false.",
            "priority",
        )
    kept = np.flatnonzero(winners != EMPTY)
    return _Pieces(cases[kept], cuts[kept], cuts[kept + 1], winners[kept]), overlaps[kept]


def _by_position(timeline: Timeline, pieces: _Pieces) -> tuple[Codes, int]:
    """Give each position the state that lasts longest in it; count those that saw several."""
    shape = len(timeline.case_index), len(timeline.positions)
    cases, starts, stops, states = pieces
    firsts, lasts = timeline.place_of(starts, cases), timeline.place_of(stops - 1, cases)
    heads, tails = cases * shape[1] + firsts, cases * shape[1] + lasts
    bounds = np.maximum.accumulate(np.r_[0, np.c_[heads, tails + 1].ravel(), np.prod(shape)])
    runs = np.full(len(bounds) - 1, EMPTY, np.int16)
    runs[1::2] = states
    grid = runs.repeat(np.diff(bounds))

    changes = heads[1:][(heads[1:] == tails[:-1]) & (states[1:] != states[:-1])]
    if not len(changes):
        return grid.reshape(shape), 0
    is_shared = np.zeros(len(grid), bool)
    is_shared[changes] = True
    leading, trailing = is_shared[heads], is_shared[tails] & (tails > heads)
    piece = np.r_[np.flatnonzero(leading), np.flatnonzero(trailing)]
    place = np.r_[firsts[leading], lasts[trailing]]
    since = np.maximum(starts[piece], timeline.opening(place, cases[piece]))
    until = np.minimum(stops[piece], timeline.opening(place + 1, cases[piece]))
    claims = pd.DataFrame({"since": since, "length": until - since})
    longest = (
        claims.assign(cell=cases[piece] * shape[1] + place, state=states[piece])
        .groupby(["cell", "state"], as_index=False)
        .agg({"length": "sum", "since": "min"})
        .sort_values(["length", "since"], ascending=[False, True])
        .drop_duplicates("cell")
    )
    grid[longest["cell"]] = longest["state"]
    return grid.reshape(shape), len(longest)
