"""Every distance between sequences, with channels, normalisations, references and costs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

import analysis_lib as al
from benchmarks.careers import MANUAL_COSTS
from benchmarks.harness import Bench
from benchmarks.sequence_data import BOTH, SEQUENZO, TRAMINER, SequenceData
from benchmarks.shapes import SHAPES, Shape

_AIM = 5


class Method(NamedTuple):
    theirs: dict[str, Any]
    """The call in the peers' words, without its costs."""
    careers: int
    """The size of the first shape."""
    peers: tuple[str, ...] = BOTH
    share: float = 1
    """The part of the other shapes' rows that the peers can do in about a second."""
    costs: tuple[str, ...] = ()
    ours: dict[str, Any] | None = None


_SWAPS, _EDITS = ("substitution",), ("substitution", "indel")
# Sequenzo runs alone where TraMineR is always several times slower. It crashes on DHD.
METHODS = {
    "om": Method({"method": "OM"}, 4000, BOTH, 0.4, _EDITS),
    "lcs": Method({"method": "LCS"}, 2000, SEQUENZO),
    "lcp": Method({"method": "LCP"}, 4000, SEQUENZO),
    "rlcp": Method({"method": "RLCP"}, 4000, SEQUENZO),
    "hamming": Method({"method": "HAM"}, 4000, SEQUENZO, 1, _SWAPS),
    "dhd": Method({"method": "DHD"}, 2000, TRAMINER),
    "om_spell": Method({"method": "OMspell"}, 2000, BOTH, 1, _EDITS),
    "om_loc": Method(
        {"method": "OMloc", "expcost": 0.25}, 300, BOTH, 0.2, _SWAPS, {"expansion": 0.25}
    ),
    "om_slen": Method({"method": "OMslen", "h": 0.5, "link": "mean"}, 300, BOTH, 0.2, _EDITS),
    "om_stran": Method({"method": "OMstran", "otto": 0.5}, 300, BOTH, 0.2, _EDITS),
    "twed": Method({"method": "TWED", "nu": 0.5, "h": 0.5}, 300, BOTH, 0.2, _SWAPS),
    "chi2": Method({"method": "CHI2"}, 2000, SEQUENZO),
    "euclid": Method({"method": "EUCLID"}, 4000, SEQUENZO),
    "nms": Method({"method": "NMS"}, 80, BOTH, 0.04),
    "nms_mst": Method({"method": "NMSMST"}, 3000, SEQUENZO, 0.4),
    "svr_spell": Method({"method": "SVRspell"}, 4000, SEQUENZO, 0.4),
}
_EQUAL_LENGTHS = ("hamming", "dhd")
_MANY_SPELLS = Shape(1500, positions=500, states=40, change=0.015)

# Each way to estimate costs, in our words and in the peers'.
_FEATURES = {"rank": [0, 1, 2, 3, 4, 5], "pay": [3, 0, 1, 0, 0, 2]}
_COSTS: dict[str, tuple[Any, dict[str, Any]]] = {
    "trate": ("trate", {"method": "TRATE"}),
    "dynamic_trate": ("dynamic_trate", {"method": "TRATE", "time.varying": True, "cval": 4}),
    "future": ("future", {"method": "FUTURE"}),
    "indels": ("indels", {"method": "INDELS"}),
    "indels_log": ("indels_log", {"method": "INDELSLOG"}),
    "features": (
        {"method": "features", "features": _FEATURES},
        {"method": "FEATURES", "state.features": _FEATURES},
    ),
}


def run(bench: Bench) -> None:
    data_of = cache(partial(SequenceData, folder=bench.scratch))
    for name, method in METHODS.items():
        work = "om, the manual's costs" if name == "om" else name
        first = f"{method.careers:,} careers"
        _race(bench, work, first, data_of(method.careers), name, 200 if name == "om" else _AIM)
        for label, shape in _shapes(method.share):
            if shape.shortest == 1 or name not in _EQUAL_LENGTHS:
                _race(bench, work, label, data_of(shape), name)
    _race(bench, "om_spell", "over 4,096 kinds of spell", data_of(_MANY_SPELLS), "om_spell")
    # TraMineR prices each pair of transitions in a loop, which takes minutes for 80 rows.
    triples = data_of(Shape(6, states=40, change=0.95))
    _race(bench, "om_stran", "previous, 40 states (6 rows)", triples, "om_stran", previous=True)

    rates = partial(_race, bench, "om, transition rates", name="om", substitution="trate", indel=1)
    rates("4,000 careers", data_of(4000), aim=100)
    for label, shape in _shapes(0.25):
        rates(label, data_of(shape))

    # What a normalisation or a long period adds weighs most beside the quickest distances.
    for norm in ("gmean", "maxlength", "maxdist", "yujian_bo"):
        _race(bench, "Normalised lcp", f"{norm}, 2,000 careers", data_of(2000), "lcp", norm=norm)
    ragged = data_of(SHAPES["ragged lengths"])
    _race(bench, "Normalised lcp", "gmean, ragged lengths", ragged, "lcp", norm="gmean")
    for step in (10, 70):
        _race(bench, "chi2", f"periods of {step}, 2,000 careers", data_of(2000), "chi2", step=step)

    for size in (4000, 80):
        for name in ("om", "hamming"):
            _references(bench, f"{name}, {size:,} careers", data_of(size), name)
    for rows, states in [(300, 4), (50, 8)]:
        channels = (data_of(Shape(rows, states=states + more)) for more in (0, 1))
        _channels(bench, f"{rows} sequences, {states} by {states + 1} states", *channels)
    for label, source in [("4,000 careers", 4000), *SHAPES.items()]:
        if label in ("4,000 careers", "100 sequences", "40 states"):
            for name in _COSTS:
                _costs(bench, f"{name}, {label}", data_of(source), name)


def _shapes(share: float) -> Iterator[tuple[str, Shape]]:
    for name, shape in SHAPES.items():
        rows = round(shape.rows * share)
        label = f"{rows} sequences" if name == "100 sequences" else f"{name} ({rows:,} rows)"
        yield label, replace(shape, rows=rows)


def _options(data: SequenceData, name: str, given: dict[str, Any]) -> tuple[Any, Any]:
    """Return our options and the peers': the manual's costs, repeated over a longer alphabet."""
    method, states = METHODS[name], np.arange(len(data.alphabet))
    manual = np.array(MANUAL_COSTS["substitution"])[np.ix_(states % 6, states % 6)]
    costs = MANUAL_COSTS | {"substitution": np.maximum(manual, states[:, None] != states).tolist()}
    ours = {key: costs[key] for key in method.costs} | given
    words = {"substitution": "sm", "trate": "TRATE", "yujian_bo": "YujianBo"}
    theirs = {words.get(key, key): words.get(str(value), value) for key, value in ours.items()}
    return ours | (method.ours or {}), method.theirs | theirs


def _row_sums(distances: Any) -> Any:
    of_row = distances.cases.of_row
    copies = np.bincount(of_row).astype(float)
    return np.array([row @ copies for row in distances.matrix])[of_row] * distances.unit


def _race(
    bench: Bench, work: str, shape: str, data: SequenceData, name: str, aim: float = 1, **given: Any
) -> None:
    if not bench.wants(work, shape):
        return
    ours, theirs = _options(data, name, given)
    names = data.able(METHODS[name].peers)
    call = partial(al.sequence_distances, data.sequences, name, **ours)
    bench.race(work, shape, call, _row_sums, data.peers(names, "distances", options=theirs), aim)


def _references(bench: Bench, shape: str, data: SequenceData, name: str) -> None:
    if bench.wants(work := "Distances to 10 references", shape):
        (ours, theirs), rows = _options(data, name, {}), np.arange(0, 50, 5)
        call = partial(al.reference_distances, data.sequences, rows, name, **ours)
        peers = data.peers(BOTH, "to_references", options=theirs, references=rows)
        bench.race(work, shape, call, np.asarray, peers)


def _channels(bench: Bench, shape: str, first: SequenceData, second: SequenceData) -> None:
    channels = {"first": first.sequences, "second": second.sequences}

    def call() -> Any:
        both = al.Sequences.from_channels(channels, first.frame.weight)
        return al.sequence_distances(both, substitution="trate", indel=1)

    if bench.wants(work := "Multichannel om", shape):
        peers = first.peers(BOTH, "multichannel", other=second.for_peers)
        bench.race(work, shape, call, _row_sums, peers)


def _costs(bench: Bench, shape: str, data: SequenceData, name: str) -> None:
    if bench.wants(work := "Estimated costs", shape) and (
        name != "features" or len(data.alphabet) == len(_FEATURES["rank"])
    ):
        ours, theirs = _COSTS[name]
        peers = data.peers(BOTH, "costs", options=theirs)
        call = partial(al.sequence_costs, data.sequences, ours)
        bench.race(work, shape, call, lambda costs: costs.substitution, peers)
