"""Descriptions of sequences against R's answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.data.sequences.spells import spells_of
from analysis_lib.describe import summaries
from analysis_lib.describe.indicators import sequence_indicators
from analysis_lib.describe.representatives import frequency_groups, representatives
from analysis_lib.describe.spells import counted_states, sequence_strings

from reference import assert_close, distances_of, each_case, read_data, sequences_of

FILE = "sequences/descriptives"


def ragged(data, weighted):
    frame, states, rules = read_data(data["file"]), data["alphabet"], data["missing"]
    cells = frame.loc[:, data["columns"]["first"] : data["columns"]["last"]]
    codes = np.full(cells.shape, -1, np.int16)
    for row, values in enumerate(cells.to_numpy()):
        first, last = np.flatnonzero(pd.notna(values))[[0, -1]]
        kinds = ["left"] * first + ["gaps"] * (last - first + 1) + ["right"] * len(values)
        kept = [
            states.index(value) if pd.notna(value) else len(states)
            for value, kind in zip(values, kinds, strict=False)
            if pd.notna(value) or rules[kind] == "keep"
        ]
        codes[row, : len(kept)] = kept
    return al.Sequences.from_codes(codes, states, cells.columns, frame.weight if weighted else None)


def read(case):
    """Return a case's sequences, its option for missing cells and its answers."""
    data, params = case["data"], case["params"] or {}
    sequences = (ragged if "missing" in data else sequences_of)(data, params.get("weighted", True))
    sequences = replace(sequences, alphabet=tuple(data.get("state_codes", sequences.alphabet)))
    return sequences, {"with_missing": params.get("with.missing", False)}, case["expected"]


@each_case(FILE, ".*/distribution.*")
def test_distributions(case):
    sequences, options, expected = read(case)
    got = summaries.state_distribution(sequences, **options)
    assert_close(got.shares[0].T, expected["shares_state_by_position"])
    assert_close(got.weights[0], expected["valid_weight"])
    assert_close(got.entropy[0], expected["entropy"])


@each_case(FILE, ".*/mean-time.*")
def test_mean_times(case):
    sequences, options, expected = read(case)
    # R's deviation is that of sampling weights, but the n of its error is their total.
    sampled = replace(sequences, cases=replace(sequences.cases, frequency=False))
    got, weights = summaries.mean_times(sampled, **options), sampled.cases.row_weights
    scale = (weights**2).sum() / weights.sum()  # their total, over the effective size
    assert_close(
        [got.means[0], got.deviations[0], got.errors[0] / np.sqrt(scale)],
        [expected[name] for name in ("mean", "sd", "se")],
    )


@each_case(FILE, ".*/transition-.*")
def test_transition_rates(case):
    sequences, options, expected = read(case)
    by_position = "time.varying" in case["params"]
    got = summaries.transition_rates(sequences, by_position=by_position, **options)
    if "counts" in expected:
        assert_close(got.weights[0], expected["counts"])
    else:
        assert_close(got.rates[0], expected["rates"])


@each_case(FILE, ".*/modal-states.*")
def test_modal_states(case):
    sequences, options, expected = read(case)
    got = summaries.modal_sequences(sequences, **options)
    assert [sequences.alphabet[code] for code in got.codes[0]] == list(map(str, expected["states"]))
    assert_close(got.shares[0], expected["shares"])


@each_case(FILE, ".*/most-frequent.*")
def test_most_frequent_sequences(case):
    sequences, _, expected = read(case)
    [got] = summaries.frequent_sequences(sequences, top=len(sequences))
    assert_close(got.weights[:10], expected["weight"])
    assert_close(100 * got.shares[:10], expected["percent"])
    weight_of = dict(zip(sequence_strings(sequences, "sts", got.rows), got.weights, strict=True))
    assert_close([weight_of[text] for text in expected["sequences"]], expected["weight"])


@each_case(FILE, ".*/(entropy|complexity|turbulence|transitions|subsequences).*")
def test_indicators(case):
    sequences, options, expected = read(case)
    name = case["id"].split("/")[1].replace("-", "_").replace("type2", "unvisited")
    assert_close(sequence_indicators(sequences, **options)[name], expected["values"])


@each_case(FILE, ".*/(DSS|durations|SPS).*")
def test_strings_and_durations(case):
    sequences, options, expected = read(case)
    if "STS" in expected:
        assert sequence_strings(sequences, "sts") == expected["STS"]
        # R leaves out a final spell of missing cells, although it counts in the length.
        written = [
            text.rsplit("-(*", 1)[0] if sts.endswith("*") else text
            for text, sts in zip(sequence_strings(sequences), expected["STS"], strict=True)
        ]
        assert written == expected["strings"]
        assert sequence_indicators(sequences)["length"].tolist() == expected["lengths"]
    elif "strings" in expected:
        assert sequence_strings(sequences, "dss", **options) == expected["strings"]
    else:
        spells = spells_of(sequences.codes, counted_states(sequences, **options))
        durations = [spells.durations[spells.owners == x].tolist() for x in sequences.cases.of_row]
        assert durations == expected["durations"]


@each_case("sequences/extensions", "seqrep/.*")
def test_representatives(case):
    distances, params, expected = distances_of(case), case["params"], case["expected"]
    [got] = representatives(
        distances,
        criterion={"freq": "frequency", "dist": "centrality"}.get(params["criterion"], "density"),
        radius=params["pradius"],
        coverage=params.get("coverage", 0.25),
        count=params.get("nrep"),
    )
    case_of, table = distances.cases.of_row, expected["statistics_then_total"]
    assert case_of[got.rows].tolist() == case_of[expected["representatives"]].tolist()
    columns = {"na": got.weights, "nb": got.covered, "MD": got.mean_distances, "Q": 100 * got.gains}
    for name, values in columns.items():  # not V, for which R drops the weights
        assert_close(values, table[name][:-1])
    assert_close(100 * got.coverage, table["nb(%)"][-1])
    assert_close(got.quality, expected["quality"])
    assert_close(got.radius, params["pradius"] * expected["dmax"])


@each_case("sequences/extensions", "seqrf/.*")
def test_relative_frequency_groups(case):
    params, expected = case["params"], case["expected"]
    distances = distances_of(case, params["weighted"])
    whole = params["grp.meth"] == "first"
    [got] = frequency_groups(distances, k=params["k"], scores=params["sortv"], whole=whole)
    square, weights = distances.to_numpy(), distances.cases.row_weights
    # R's denominator ignores the weights; put them back.
    to_medoid = square[(square @ weights).argmin()]
    ours, theirs = to_medoid @ weights / weights.mean(), to_medoid.sum()
    assert_close(got.r2, 1 - (1 - expected["R2"]) * theirs / ours)
    if not params["weighted"]:
        assert_close(got.f, expected["F"])
    same = square[got.medoids, expected["medoids"]] == 0
    assert same.mean() == pytest.approx(1, abs=0.2)  # the others are tied, since R2 agrees
