"""Each distance against a slow, literal reading of its definition."""

from functools import cache
from itertools import combinations, groupby, product, takewhile
from math import comb

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib.distances.sequences import alignment
from analysis_lib.distances.sequences.methods import sequence_measure

from reference import assert_close

WHOLE = np.array([[0, 1, 3, 2], [1, 0, 2, 4], [3, 2, 0, 1], [2, 4, 1, 0.0]])
REAL = np.sqrt(WHOLE + 0.1) * (WHOLE > 0)
UNEVEN = REAL * np.where(WHOLE == 1, 1e-7, 1)
INDELS = np.array([1, 1.5, 2, 0.5])
# Substitution and indel costs that lead to each type of lane, and the storage to expect.
WIDTHS = {
    "8 bits": (WHOLE, INDELS, np.uint16),
    "16 bits": (WHOLE + 0.01 * (WHOLE > 0), INDELS, np.uint16),
    "32 bits": (REAL, np.sqrt(INDELS), np.uint32),
    "doubles": (UNEVEN, np.sqrt(INDELS), np.float64),
}
each_width = pytest.mark.parametrize(("s", "c", "dtype"), WIDTHS.values(), ids=WIDTHS)


def random_rows(n=170, length=12, n_states=4, ragged=True, change=0.35):
    random = np.random.default_rng(length)
    jumps = random.integers(1, n_states, (n, length)) * (random.random((n, length)) < change)
    lengths = random.integers(1, length + 1, n) if ragged else [length] * n
    return [
        tuple(r[:m]) for r, m in zip((jumps.cumsum(1) % n_states).tolist(), lengths, strict=True)
    ]


def check(definition, rows, method, n_states=4, n_pairs=200, **options):
    """Compare random pairs of the whole matrix, and return how it is stored."""
    width = max(map(len, rows))
    cells = [row + ("",) * (width - len(row)) for row in rows]
    sequences = al.Sequences.from_wide(cells, alphabet=range(n_states))
    distances = al.sequence_distances(sequences, method, **options)
    square = distances.to_numpy()
    pairs = np.random.default_rng(0).integers(len(rows), size=(n_pairs, 2))
    assert_close(square[*pairs.T], [definition(rows[i], rows[j]) for i, j in pairs])
    assert np.array_equal(square, square.T)
    assert not square.diagonal().any()
    return distances.matrix.dtype


def cheapest(m, n, delete, insert, swap):
    """Run the textbook recursion. Each price takes the cell that it leads to, counted from 1."""
    cost = {(0, 0): 0}
    for i, j in product(range(m + 1), range(n + 1)):
        ways = [(i - 1, j, delete), (i, j - 1, insert), (i - 1, j - 1, swap)]
        if i or j:
            cost[i, j] = min(cost[a, b] + price(i, j) for a, b, price in ways if min(a, b) >= 0)
    return cost[m, n]


def edits(indel, swap, tokens=tuple):
    def distance(x, y):
        x, y = tokens(x), tokens(y)
        return cheapest(
            len(x),
            len(y),
            lambda i, j: indel(x[i - 1]),
            lambda i, j: indel(y[j - 1]),
            lambda i, j: swap(x[i - 1], y[j - 1]),
        )

    return distance


def spells(x):
    return [(state, len(list(run))) for state, run in groupby(x)]


@each_width
def test_om(s, c, dtype):
    definition = edits(c.__getitem__, s.item)
    assert check(definition, random_rows(), "om", substitution=s, indel=c) == dtype


@each_width
def test_om_with_long_last_spells(s, c, dtype):
    rows = random_rows(400, 70, change=0.06)
    check(edits(c.__getitem__, s.item), rows, "om", n_pairs=40, substitution=s, indel=c)


@pytest.mark.parametrize("indel", [3, 60])
def test_om_on_500_positions_of_40_states(indel):
    rows = random_rows(20, 500, 40, ragged=False, change=0.2)
    check(
        edits(lambda a: indel, lambda a, b: 7 * (a != b)),
        rows,
        "om",
        40,
        1,
        substitution=7,
        indel=indel,
    )


@pytest.mark.parametrize("length", [12, 15, 70])
def test_lcs(length):
    @cache
    def common(x, y):
        if not x or not y:
            return 0
        return 1 + common(x[1:], y[1:]) if x[0] == y[0] else max(common(x[1:], y), common(x, y[1:]))

    check(
        lambda x, y: len(x) + len(y) - 2 * common(x, y),
        random_rows(length=length),
        "lcs",
        n_pairs=80,
    )


@pytest.mark.parametrize(("method", "way"), [("lcp", 1), ("rlcp", -1)])
def test_common_beginnings_and_endings(method, way):
    def definition(x, y):
        alike = (a == b for a, b in zip(x[::way], y[::way], strict=False))
        return len(x) + len(y) - 2 * sum(takewhile(bool, alike))

    check(definition, random_rows(), method)


@each_width
def test_hamming(s, c, dtype):
    rows = random_rows(ragged=False)
    assert check(lambda x, y: s[x, y].sum(), rows, "hamming", substitution=s) == dtype


def test_dhd():
    rows = random_rows(ragged=False)
    cells = np.array(rows)

    def rate(t, a, b):
        return np.mean(after == b) if len(after := cells[cells[:, t] == a, t + 1]) else 0

    def cost(t, a, b):
        return 4 - sum(rate(u, a, b) + rate(u, b, a) for u in (max(t - 1, 0), min(t, 10)))

    check(lambda x, y: sum(cost(t, x[t], y[t]) for t in range(12) if x[t] != y[t]), rows, "dhd")


@pytest.mark.parametrize(
    ("expansion", "power", "dtype"),
    [(0.3, 1, np.uint16), (3**0.5, 1, np.uint32), (1e-4, 0.5, float)],
)
def test_om_spell(expansion, power, dtype):
    def swap(p, q):
        u, v = p[1] ** power - 1, q[1] ** power - 1
        return expansion * abs(u - v) if p[0] == q[0] else WHOLE[p[0], q[0]] + expansion * (u + v)

    definition = edits(lambda p: INDELS[p[0]] + expansion * (p[1] ** power - 1), swap, spells)
    options = {"substitution": WHOLE, "indel": INDELS, "expansion": expansion}
    assert check(definition, random_rows(), "om_spell", duration_power=power, **options) == dtype


@pytest.mark.parametrize("most_tokens", [alignment.MOST_TOKENS, 0])
def test_om_slen(monkeypatch, most_tokens):
    monkeypatch.setattr(alignment, "MOST_TOKENS", most_tokens)
    definition = edits(
        lambda p: INDELS[p[0]] * p[1],
        lambda p, q: WHOLE[p[0], q[0]] * (p[1] + q[1]) / 2,
        lambda x: [(state, time**-0.5) for state, time in spells(x) for _ in range(time)],
    )
    check(definition, random_rows(), "om_slen", substitution=WHOLE, indel=INDELS)


def test_om_stran():
    def change(p):
        return 0.7 * 2 / 4 * (p[0] != p[1])

    definition = edits(
        lambda p: 0.3 * INDELS[p[0]] / 4 + change(p),
        lambda p, q: (p != q) * (0.3 * WHOLE[p[0], q[0]] / 4 + change(p) + change(q)),
        lambda x: list(zip(x, x[1:] + x[-1:], strict=True)),
    )
    options = {"substitution": WHOLE, "indel": INDELS, "origin_weight": 0.3}
    check(definition, random_rows(), "om_stran", **options)


@each_width
def test_om_loc(s, c, dtype):
    def beside(state, other, j):
        return 0.25 * s.max() + 0.5 * s[state, [other[max(j - 2, 0)], other[max(j - 1, 0)]]].mean()

    def definition(x, y):
        return cheapest(
            len(x),
            len(y),
            lambda i, j: beside(x[i - 1], y, j),
            lambda i, j: beside(y[j - 1], x, i),
            lambda i, j: s[x[i - 1], y[j - 1]],
        )

    s = s / s.max() * 2  # so that TraMineR's bound on a substitution is the largest cost
    check(definition, random_rows(), "om_loc", n_pairs=60, substitution=s, expansion=0.25)


@each_width
def test_twed(s, c, dtype):
    def definition(x, y):
        return s[x[0], y[0]] + cheapest(
            len(x) - 1,
            len(y) - 1,
            lambda i, j: s[x[i], x[i - 1]] + 0.75,
            lambda i, j: s[y[j], y[j - 1]] + 0.75,
            lambda i, j: s[x[i], y[j]] + s[x[i - 1], y[j - 1]] + 0.5 * abs(i - j),
        )

    assert check(definition, random_rows(), "twed", substitution=s, stiffness=0.25) == dtype


@pytest.mark.parametrize("step", [1, 5])
@pytest.mark.parametrize("method", ["chi2", "euclid"])
def test_distances_between_distributions(method, step):
    rows = random_rows()
    periods = [slice(start, start + step) for start in range(0, 12, step)]

    def shares(cells):
        return np.array([cells.count(state) / max(len(cells), 1) for state in range(4)])

    overall = np.array([shares(sum((row[period] for row in rows), ())) for period in periods])
    scale = np.where(overall > 0, overall, np.inf) if method == "chi2" else 1

    def definition(x, y):
        gaps = np.array([shares(x[period]) - shares(y[period]) for period in periods])
        return np.sqrt((gaps**2 / scale).sum())

    check(definition, rows, method, step=step)


@pytest.mark.parametrize("weights", [None, [1, 0, 2.5]])
@pytest.mark.parametrize(
    ("method", "elements", "worth"),
    [
        ("nms", lambda x: [(state, 1) for state in x], lambda t, u: 1),
        ("nms_mst", spells, lambda t, u: sum(map(min, t, u))),
        ("svr_spell", spells, lambda t, u: sum(t) * sum(u)),
    ],
)
def test_subsequences_are_counted_one_by_one(method, elements, worth, weights):
    def inner(x, y):
        total = 0
        for k, weight in enumerate(weights or [1] * 6, 1):
            for p, q in product(combinations(elements(x), k), combinations(elements(y), k)):
                (a, t), (b, u) = zip(*p, strict=True), zip(*q, strict=True)
                total += weight * worth(t, u) * (a == b)
        return total

    def definition(x, y):
        return np.sqrt(inner(x, x) + inner(y, y) - 2 * inner(x, y))

    check(definition, random_rows(length=6, change=0.7), method, n_pairs=60, length_weights=weights)


@pytest.mark.parametrize(
    ("norm", "expected"),
    [("maxlength", 4 / 5), ("gmean", 1 - 2 / 15**0.5), ("maxdist", 4 / 8), ("yujian_bo", 8 / 12)],
)
def test_normalisations(norm, expected):
    sequences = al.Sequences.from_wide([list("ABC.."), list("AABDD")])  # AB in common
    assert_close(al.sequence_distances(sequences, "lcs", norm=norm).to_numpy()[0, 1], expected)


def test_a_surplus_position_raises_the_bound_of_a_normalisation():
    sequences = al.Sequences.from_wide([list("A..."), list("BBBB")])
    assert al.sequence_distances(sequences, "lcs", norm="maxdist").to_numpy()[0, 1] == 1


def test_overlapping_periods_by_hand():
    sequences = al.Sequences.from_wide([list("ABAA"), list("AAAA")])
    # B takes half of positions 0-1, which come twice, and of 1-2; each half counts for two states.
    got = al.sequence_distances(sequences, "euclid", step=2, overlap=True).to_numpy()[0, 1]
    assert_close(got**2, 3 * 2 * 0.5**2)


def test_costs_from_transitions_by_hand():
    # From A, 1/4 stay and 3/4 go to B. From B, half go to A and half stay.
    sequences = al.Sequences.from_wide(
        [list("AA"), list("AB"), list("BA"), list("BB")], [1, 3, 1, 1]
    )
    assert_close(al.sequence_costs(sequences, "trate").substitution[0, 1], 2 - 3 / 4 - 1 / 2)
    future = al.sequence_costs(sequences, "future").substitution[0, 1]
    assert_close(future**2, (1 / 4) ** 2 / (3 / 4) + (1 / 4) ** 2 / (5 / 4))


@pytest.mark.parametrize("weights", [None, [1, 2, 0.5]])
def test_nms_is_the_same_when_few_prefixes_can_be_kept(monkeypatch, weights):
    sequences = al.Sequences.from_wide(random_rows(ragged=False, change=0.15))
    expected = al.sequence_distances(sequences, "nms", length_weights=weights).matrix
    monkeypatch.setattr("analysis_lib.distances.kernels.subsequence_lanes._MOST_SAVED", 2000)
    got = al.sequence_distances(sequences, "nms", length_weights=weights).matrix
    assert np.array_equal(got, expected)


def test_nms_counts_500_positions_and_refuses_what_would_overflow():
    sequences = al.Sequences.from_wide([["A"] * 500, ["B"] * 500])
    expected = float(2 * (comb(1000, 500) - 1)) ** 0.5
    assert_close(al.sequence_distances(sequences, "nms").to_numpy()[0, 1], expected)
    with pytest.raises(al.InputError, match="length_weights"):
        sequence_measure(al.Sequences.from_wide([["A"] * 600]), "nms")


def test_proximities_that_make_a_square_negative_are_refused():
    # B is the same as A and as C, which are unlike: for AC and BB, 3 + 5 - 2 * 5 is below 0.
    sequences = al.Sequences.from_wide([list("AC"), list("BB")])
    with pytest.raises(al.InputError, match="negative"):
        al.sequence_distances(sequences, "nms", proximity=[[1, 1, 0], [1, 1, 1], [0, 1, 1]])
