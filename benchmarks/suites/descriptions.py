"""Building sequences from each layout, and describing them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib.data.sequences.spells import spells_of
from analysis_lib.describe import summaries
from analysis_lib.describe.indicators import sequence_indicators
from analysis_lib.describe.representatives import frequency_groups, representatives
from analysis_lib.describe.spells import case_times, sequence_strings
from benchmarks.harness import Bench
from benchmarks.sequence_data import BOTH, SEQUENZO, TRAMINER, SequenceData
from benchmarks.shapes import SHAPES, Shape

_SOURCES: dict[str, Shape | int] = {"4,000 careers": 4000, **SHAPES}
_LARGE = {"50,000 sequences": Shape(50_000)}


class Summary(NamedTuple):
    call: Callable[[Any], Any]
    answer: Callable[[Any], Any]
    task: str
    peers: tuple[str, ...] = TRAMINER


_INDICATORS = ("transitions", "entropy", "complexity", "turbulence")
# Sequenzo is left out where it lacks the function, or is always several times slower.
_SUMMARIES = {
    "State distribution and entropy": Summary(
        summaries.state_distribution, lambda x: np.r_[x.shares.ravel(), *x.entropy], "distribution"
    ),
    "Mean times": Summary(
        summaries.mean_times, lambda x: [x.means, x.deviations, x.errors], "mean_times", BOTH
    ),
    "Transition rates": Summary(summaries.transition_rates, lambda x: x.rates, "rates"),
    "Transition rates by position": Summary(
        partial(summaries.transition_rates, by_position=True), lambda x: x.rates, "step_rates"
    ),
    "Modal sequence": Summary(summaries.modal_sequences, lambda x: x.shares, "modes", BOTH),
    "Frequent sequences": Summary(summaries.frequent_sequences, lambda x: x[0].weights, "frequent"),
    "Transitions, entropy, complexity and turbulence": Summary(
        sequence_indicators, lambda x: [x[name] for name in _INDICATORS], "indicators"
    ),
    "Writing spells as text": Summary(sequence_strings, lambda x: list(map(len, x)), "strings"),
}


def run(bench: Bench) -> None:
    for shape, source in (_SOURCES | _LARGE).items():
        data = SequenceData(source, bench.scratch)
        _from_wide(bench, shape, data)
        if shape in _LARGE:
            _summarise(bench, shape, data, ["State distribution and entropy", "Modal sequence"])
            continue
        _summarise(bench, shape, data, list(_SUMMARIES))
        if shape in ("4,000 careers", "100 sequences", "40 states", "constant change"):
            _from_other_layouts(bench, shape, data)
        if shape in ("4,000 careers", "100 sequences", "mostly duplicates"):
            smaller = (
                1000 if isinstance(source, int) else replace(source, rows=min(source.rows, 1000))
            )
            _typical(bench, shape.replace("4,000", "1,000"), SequenceData(smaller, bench.scratch))


def _afresh(call: Callable[[Any], Any], sequences: Any) -> Any:
    """Describe a copy of the sequences that has cached nothing, so that all the work is done."""
    return call(replace(sequences, cases=replace(sequences.cases)))


def _times(sequences: Any) -> Any:
    return case_times(sequences.codes, len(sequences.alphabet))[sequences.cases.of_row]


def _from_wide(bench: Bench, shape: str, data: SequenceData) -> None:
    if bench.wants(work := "Sequences from a wide table", shape):
        cells = pd.read_csv(data.for_peers["path"])[list(data.cells)]  # text, as the peers get it
        call = partial(al.Sequences.from_wide, cells, data.frame.weight, data.alphabet)
        bench.race(work, shape, call, _times, data.peers(data.able(BOTH), "from_wide"))


def _from_other_layouts(bench: Bench, shape: str, data: SequenceData) -> None:
    def race(work: str, table: Callable[[], Any], read: Any, names: Any, task: str) -> None:
        if bench.wants(work, shape):
            table().to_csv(path := bench.scratch / "layout.csv", index=False)
            call = partial(read, pd.read_csv(path), alphabet=data.alphabet)
            bench.race(work, shape, call, _times, data.peers(names, task, path=path))

    def texts(style: str) -> Any:
        return pd.DataFrame({"text": sequence_strings(data.sequences, style)})

    def from_text(frame: Any, alphabet: list[str]) -> Any:
        return al.Sequences.from_strings(frame.text, alphabet=alphabet)

    def spells() -> Any:
        found = spells_of(data.sequences.codes[data.sequences.cases.of_row])
        ends = pd.Series(found.durations).groupby(found.owners).cumsum()
        times = {"id": found.owners + 1, "start": ends - found.durations + 1, "end": ends}
        return pd.DataFrame(times).assign(state=np.array(data.alphabet)[found.states])

    def long() -> Any:
        wide = data.cells.set_axis(range(data.cells.shape[1]), axis=1)
        return wide.rename_axis(index="id", columns="time").stack().rename("state").reset_index()

    race("Sequences from A-A-B", partial(texts, "sts"), from_text, TRAMINER, "from_sts")
    race("Sequences from (A,2)-(B,1)", partial(texts, "sps"), from_text, TRAMINER, "from_sps")
    race("Sequences from spells", spells, al.Sequences.from_spells, TRAMINER, "from_spells")
    race("Sequences from a long table", long, al.Sequences.from_long, SEQUENZO, "from_long")


def _summarise(bench: Bench, shape: str, data: SequenceData, works: list[str]) -> None:
    for work in works:
        if bench.wants(work, shape):
            call, answer, task, names = _SUMMARIES[work]
            peers = data.peers(data.able(names), "summarise", what=task)
            bench.race(work, shape, partial(_afresh, call, data.sequences), answer, peers)


def _typical(bench: Bench, shape: str, data: SequenceData) -> None:
    """Race what works on a matrix. The groups get no weights, which the peers partly ignore."""
    works = "Representatives", "Relative-frequency groups"
    if not any(bench.wants(work, shape) for work in works):
        return
    distances = al.sequence_distances(al.Sequences.from_wide(data.cells), "chi2", step=10)
    weighted = al.Distances.from_matrix(square := distances.to_numpy(), data.frame.weight)
    square.tofile(path := bench.scratch / "square")
    scores = square[0]

    peers = data.peers(BOTH, "representatives", path=path)
    bench.race(works[0], shape, partial(representatives, weighted), lambda x: x[0].quality, peers)
    peers = data.peers(BOTH, "frequency_groups", path=path, scores=scores)
    call = partial(frequency_groups, distances, scores=scores)
    bench.race(works[1], shape, call, lambda x: x[0].r2, peers)
