"""Every distance between sequences, the permutation test and the regression tree."""

import json
from pathlib import Path
from typing import Any

import numpy as np

import analysis_lib as al
from analysis_lib.association.tree import regression_tree
from benchmarks.careers import MANUAL_COSTS, careers
from benchmarks.harness import Bench, timed

_SWAPS = {"substitution": MANUAL_COSTS["substitution"]}
_SM = {"sm": MANUAL_COSTS["substitution"]}
_SM_INDEL = _SM | {"indel": MANUAL_COSTS["indel"]}

# Each distance: our options, the same call in the peers' words, and the target. Those that align
# position by position must be 30 times faster than the faster peer.
DISTANCES: dict[str, tuple[dict[str, Any], dict[str, Any], int]] = {
    "om": (MANUAL_COSTS, {"method": "OM"} | _SM_INDEL, 30),
    "lcs": ({}, {"method": "LCS"}, 30),
    "om_loc": (_SWAPS | {"expansion": 0.25}, {"method": "OMloc", "expcost": 0.25} | _SM, 30),
    "om_slen": (MANUAL_COSTS, {"method": "OMslen", "h": 0.5, "link": "mean"} | _SM_INDEL, 30),
    "om_stran": (MANUAL_COSTS, {"method": "OMstran", "otto": 0.5} | _SM_INDEL, 30),
    "twed": (_SWAPS, {"method": "TWED", "nu": 0.5, "h": 0.5} | _SM, 30),
    "hamming": (_SWAPS, {"method": "HAM"} | _SM, 30),
    "dhd": ({}, {"method": "DHD"}, 30),
    "lcp": ({}, {"method": "LCP"}, 3),
    "rlcp": ({}, {"method": "RLCP"}, 3),
    "om_spell": (MANUAL_COSTS, {"method": "OMspell", "expcost": 0.5} | _SM_INDEL, 3),
    "chi2": ({}, {"method": "CHI2"}, 3),
    "euclid": ({}, {"method": "EUCLID"}, 3),
    "nms": ({}, {"method": "NMS"}, 3),
    "nms_mst": ({}, {"method": "NMSMST"}, 3),
    "svr_spell": ({}, {"method": "SVRspell"}, 3),
}


def run(bench: Bench, n: int = 4_000) -> None:
    frame, path, sequences = careers(n, bench.scratch)
    for method, (options, theirs, target) in DISTANCES.items():
        seconds, distances = timed(al.sequence_distances, sequences, method, **options)
        peers = {
            "TraMineR": _traminer(path, "seqdist", theirs),
            "Sequenzo": ["sequenzo_distance.py", path, json.dumps(theirs)],
        }
        total = distances.matrix.sum(dtype=float) * distances.unit
        bench.race(f"{method}, {n:,}", seconds, total, peers, target)

    # The time of these two does not depend on the distance, so the peer starts from a quick one.
    options, theirs, _ = DISTANCES["hamming"]
    distances = al.sequence_distances(sequences, "hamming", **options)
    seconds, test = timed(al.discrepancy_test, distances, frame.good_grades, 1000)
    peers = {"dissassoc": _traminer(path, "dissassoc", theirs)}
    bench.race(f"1,000 permutations, {n:,}", seconds, test.r2, peers, 20)
    covariates = frame[["sex", "good_grades", "parent_jobless", "region"]]
    seconds, tree = timed(regression_tree, distances, covariates, 1000)
    peers = {"seqtree": _traminer(path, "seqtree", theirs)}
    bench.race(f"Regression tree, {n:,}", seconds, tree.nodes[0].r2, peers, 10)


def _traminer(path: Path, function: str, options: dict[str, Any]) -> list[Any]:
    words = [f"{key}={','.join(map(str, np.ravel(value)))}" for key, value in options.items()]
    return ["traminer.R", path, function, *words]
