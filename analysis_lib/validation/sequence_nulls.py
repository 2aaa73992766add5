"""Sequences without types that share some features of the observed ones (Studer 2021).

Each model is fitted with the weights, and draws one sequence for each observed one, with the
same weight, length and missing cells. Several channels are drawn as their combined states.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from analysis_lib.arrays import Flags, Floats, Indices
from analysis_lib.data.cases import Cases, content_ranks
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.states import EMPTY
from analysis_lib.data.sequences.transitions import state_weights, transition_counts
from analysis_lib.distances.sequences.tokens import as_spells

Draw = Callable[[Generator], Sequences]


def markov(sequences: Sequences) -> Draw:
    """One Markov chain, with the observed first states and transition rates."""
    rows = Rows(sequences)
    firsts = rows.codes[np.arange(len(rows.codes)), rows.seen.argmax(axis=1)]
    starts = np.bincount(firsts, rows.weights, rows.n_states)[: rows.n_states].astype(np.float64)
    moves = transition_counts(sequences)[0, : rows.n_states, : rows.n_states]
    return lambda random: rows.filled(_chains(starts, moves, rows.codes.shape, random))


def independent(sequences: Sequences) -> Draw:
    """Each position on its own, with the observed share of each state at that position."""
    rows = Rows(sequences)
    odds = state_weights(sequences)[0, :, : rows.n_states]
    pick = _picker(odds + (odds.sum(axis=1, keepdims=True) == 0))
    return lambda random: rows.filled(pick(np.arange(len(odds)), random.random(rows.codes.shape)))


def sequencing(sequences: Sequences) -> Draw:
    """Observed spells, each with its state and duration, strung together at random."""
    rows = Rows(sequences)
    states, durations, shares = rows.spells()

    def draw(random: Generator) -> Sequences:
        spells = random.choice(len(shares), rows.codes.shape, p=shares)
        return rows.filled(_strung(states[spells], durations[spells]))

    return draw


def combined(sequences: Sequences) -> Draw:
    """States by their frequency among spells, never twice running, with unrelated durations."""
    rows = Rows(sequences)
    states, durations, shares = rows.spells()
    odds = np.bincount(states, shares, rows.n_states).astype(np.float64)

    def draw(random: Generator) -> Sequences:
        order = _chains(odds, odds * (1 - np.eye(len(odds))), rows.codes.shape, random)
        return rows.filled(_strung(order, random.choice(durations, order.shape, p=shares)))

    return draw


def duration(sequences: Sequences) -> Draw:
    """Each sequence's own order of states, with its time shared out among them at random."""
    rows = Rows(sequences)
    states, durations = as_spells(rows.codes)
    is_spell = durations > 0
    spare = (durations - is_spell).sum(axis=1, keepdims=True)

    def draw(random: Generator) -> Sequences:
        parts = np.cumsum(random.random(states.shape) * is_spell, axis=1)
        ends = np.rint(spare * parts / parts[:, -1:]).astype(np.intp)
        codes = rows.codes.copy()
        codes[codes != EMPTY] = states.repeat((is_spell + np.diff(ends, prepend=0)).ravel())
        return rows.pooled(codes)

    return draw


class Rows:
    """The observed sequences, one per row."""

    def __init__(self, sequences: Sequences) -> None:
        self.sequences, self.weights = sequences, sequences.cases.row_weights
        self.codes = sequences.codes[sequences.cases.of_row]
        self.n_states = len(sequences.alphabet) - sequences.has_missing
        self.seen: Flags = (self.codes != EMPTY) & (self.codes < self.n_states)

    def spells(self) -> tuple[Indices, Indices, Floats]:
        """Return the state, the duration and the share of the weight of each observed spell."""
        states, durations = as_spells(self.codes)
        kept = (durations > 0) & (states < self.n_states)
        weights = self.weights[np.nonzero(kept)[0]]
        return states[kept].astype(np.intp), durations[kept], weights / weights.sum()

    def filled(self, states: Indices) -> Sequences:
        return self.pooled(np.where(self.seen, states, self.codes))

    def pooled(self, codes: np.ndarray) -> Sequences:
        cases = Cases.from_ranks(content_ranks(codes), self.weights, "sampling")
        return replace(self.sequences, codes=codes[cases.first_rows].astype(np.int16), cases=cases)


def _picker(odds: Floats) -> Callable[[Indices, Floats], Indices]:
    """Return a function that picks a column of some rows of odds, given uniform numbers."""
    height, width = odds.shape
    totals = np.cumsum(odds, axis=1)
    ladder = (totals / totals[:, -1:] + 2 * np.arange(height)[:, None]).ravel()
    return lambda rows, uniforms: ladder.searchsorted(2 * rows + uniforms, "right") % width


def _chains(starts: Floats, moves: Floats, shape: tuple[int, ...], random: Generator) -> Indices:
    """Run Markov chains. A state that nobody was seen to leave is kept."""
    pick = _picker(np.vstack([moves + np.diag(moves.sum(axis=1) == 0), starts]))
    states = [np.full(shape[0], len(moves))]
    for uniforms in random.random(shape[::-1]):
        states.append(pick(states[-1], uniforms))
    return np.column_stack(states[1:])


def _strung(states: Indices, durations: Indices) -> Indices:
    """Lay each row's spells end to end, and cut at as many positions as there are columns."""
    ends = np.minimum(np.cumsum(durations, axis=1), states.shape[1])
    return np.repeat(states, np.diff(ends, prepend=0).ravel()).reshape(states.shape)
