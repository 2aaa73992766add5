"""Costs and distances against TraMineR's answers."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import squareform

import analysis_lib as al

from reference import assert_close, cases_by_id, each_case, needs_shared, sequences_of

NAMES = {
    "HAM": "hamming",
    "OMspell": "om_spell",
    "OMloc": "om_loc",
    "OMslen": "om_slen",
    "OMstran": "om_stran",
    "NMSMST": "nms_mst",
    "SVRspell": "svr_spell",
    "INDELSLOG": "indels_log",
    "YujianBo": "yujian_bo",
    "prob": "probability",
    "subcost": "substitution",
}
OPTIONS = {
    "sm": "substitution",
    "expcost": "expansion",
    "tpow": "duration_power",
    "link": "average",
    "otto": "origin_weight",
    "transindel": "transition_cost",
    "add.column": "ends",
    "nu": "stiffness",
    "kweights": "length_weights",
    "prox": "proximity",
    "cval": "cost",
    "transition": "transitions",
    "miss.cost": "missing_cost",
    "state.features": "features",
    "feature.weights": "weights",
}


def ours(value):
    return NAMES.get(value, value.lower()) if isinstance(value, str) else value


def translated(case):
    """Return a case's sequences, and its call under our names."""
    params = dict(case["params"])
    params.pop("with.missing", None)
    sequences = sequences_of(case["data"], params.pop("weighted", True))
    names = OPTIONS | {"h": "penalty" if params["method"] == "TWED" else "discount"}
    return sequences, {names.get(key, key): ours(value) for key, value in params.items()}


@each_case("sequences/costs")
def test_costs_are_those_of_r(case):
    sequences, method = translated(case)
    if method.pop("time.varying", False):
        method["method"] = "dynamic_trate"
    if not method.pop("miss.cost.fixed", True):
        method["missing_cost"] = "estimated"
    if sequences.has_missing and "with.missing" not in case["params"]:
        skipped = np.where(sequences.codes == len(sequences.alphabet) - 1, -1, sequences.codes)
        sequences = replace(sequences, codes=skipped, alphabet=sequences.alphabet[:-1])
    substitution, indel = case["expected"]["sm"], np.array(case["expected"]["indel"])
    if method["method"].startswith("indels") and np.ptp(sequences.lengths):
        # R's shares count the time after the end; ours add up to 1.
        plain = method["method"] == "indels"
        shares = 1 / indel if plain else 2 / np.exp(indel) - 1
        shares /= shares.sum()
        indel = 1 / shares if plain else np.log(2 / (1 + shares))
        substitution = (indel[:, None] + indel) * (1 - np.eye(len(indel)))

    costs = al.sequence_costs(sequences, method)

    assert_close(costs.substitution, substitution, rel=1e-9)
    assert_close(costs.indel, indel, rel=1e-9)


@each_case("sequences/distances", r"(?!.*refused|ragged.*INDELSLOG).*")
def test_distances_are_those_of_r(case):
    sequences, options = translated(case)
    expected = case["expected"]
    if min(expected.get("condensed", [0])) < 0:
        with pytest.raises(al.InputError, match="negative"):
            al.sequence_distances(sequences, **options)
        return

    square = al.sequence_distances(sequences, **options).to_numpy()

    if "sum" in expected:
        assert_close([square.sum() / 2, square.max()], [expected["sum"], expected["max"]])
        assert_close(square.sum(axis=1), expected["row_sums"])
    else:
        assert_close(squareform(square), expected["condensed"])


@each_case("sequences/distances", r"ragged.*INDELSLOG")
def test_ragged_distances_are_those_of_r_given_its_log_indel_costs(case):
    costs = cases_by_id("sequences/costs")[case["id"].replace("OM-", "")]["expected"]
    distances = al.sequence_distances(
        sequences_of(case["data"]), substitution=costs["sm"], indel=costs["indel"]
    )
    assert_close(squareform(distances.to_numpy()), case["expected"]["condensed"])


@each_case("sequences/distances", r".*refused-(HAM|DHD)")
def test_unequal_lengths_are_refused_as_in_r(case):
    sequences, options = translated(case)
    with pytest.raises(al.InputError, match="Use om"):
        al.sequence_distances(sequences, **options)


@needs_shared
def test_the_missing_state_needs_no_switch_where_r_refuses():
    cases = cases_by_id("sequences/distances")
    sequences, options = translated(cases["ragged_default/refused-LCS"])
    square = al.sequence_distances(sequences, **options).to_numpy()
    assert_close(squareform(square), cases["ragged_default/LCS"]["expected"]["condensed"])


@each_case("sequences/multichannel")
def test_multichannel_distances_are_those_of_r(case):
    params, expected = case["params"], case["expected"]
    sequences, method = sequences_of(case["data"]), ours(params["method"])
    options = {"link": params.get("link", "sum"), "channels": {}}
    for place, name in enumerate(case["data"]["channels"]):
        options["channels"][name] = {
            key: params[theirs][place]
            for key, theirs in [("weight", "cweight"), ("indel", "indel")]
            if theirs in params
        }
    if "sm" in params:
        options["substitution"] = ours(params["sm"])
    elif method != "lcs" and "cval" not in params:  # R's base cost is then 2, unlike one channel's
        options["substitution"] = (
            2 if method == "hamming" else {"method": "dynamic_trate", "cost": 2}
        )

    distances = al.sequence_distances(sequences, method, norm=params.get("norm", "none"), **options)

    assert_close(squareform(distances.to_numpy()), expected["condensed"])
    if "sm" in expected:
        costs = al.sequence_costs(sequences, **options)
        assert list(sequences.alphabet) == expected["combined_states"]
        assert_close(costs.substitution, expected["sm"], rel=1e-9)
        assert_close(costs.indel, expected["indel"], rel=1e-9)
