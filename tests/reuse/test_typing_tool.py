"""The typing tool: its questions, its honesty, and the sizes that it keeps."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.reuse.scoring import discriminant, forward_selection

from reference import assert_close


def survey(n=3000, seed=0):
    """Answer 25 items on a scale of 7, in five segments that overlap."""
    random, means = np.random.default_rng(seed), np.random.default_rng(0).normal(4, 0.6, (5, 25))
    segments = random.choice(5, n, p=[0.35, 0.25, 0.2, 0.12, 0.08])
    return pd.DataFrame(random.normal(means[segments], 1.2).round().clip(1, 7)).add_prefix("q")


def test_eight_items_of_25_keep_the_sizes_and_the_accuracy_holds_on_new_people():
    frame, new = survey(), survey(20_000, seed=1)
    fit = al.kmeans(frame, 5)
    tool = al.typing_tool(frame, fit.labels, 8)
    assert len(tool.questions) == 8
    assert np.abs(np.bincount(tool.assign(frame)) - np.bincount(fit.labels)).max() <= 5
    truth, given = (
        np.asarray(fit.distances_from(new)).argmin(axis=1),
        tool.assign(new[tool.questions]),
    )
    assert tool.accuracy == pytest.approx((truth == given).mean(), abs=0.025)
    assert_close(np.bincount(given) / 20_000, np.bincount(truth) / 20_000, rel=0, absolute=0.025)
    assert_close(tool.confusion.sum(axis=1), np.bincount(fit.labels) / 3000)


def test_choosing_among_many_useless_questions_does_not_flatter():
    random = np.random.default_rng(1)
    tool = al.typing_tool(random.normal(size=(200, 400)), np.arange(200) % 2, 10)
    assert tool.accuracy < 0.6  # chosen once for all the folds, they would reach three in four


def test_each_question_is_the_one_that_adds_most_to_pillais_trace():
    random = np.random.default_rng(2)
    labels, weights = np.arange(200) % 3, random.dirichlet(np.ones(200) * 3)
    design = random.normal(size=(200, 9)) @ random.normal(size=(9, 9)) + labels[:, None] * 0.5
    owners, flags = np.array([0, 1, 1, 2, 3, 3, 3, 4, 5]), np.eye(3)[labels]
    roots, targets = np.sqrt(weights)[:, None], flags / np.sqrt(weights @ flags)

    def unexplained(questions):
        columns = np.c_[np.ones(200), design[:, np.isin(owners, questions)]]
        return np.linalg.lstsq(columns * roots, targets * roots)[1].sum()

    order = []
    while left := sorted(set(owners) - set(order)):
        order.append(min(left, key=lambda question: unexplained([*order, question])))
    assert list(forward_selection(design, owners, flags.T * weights, np.inf)) == order


def test_the_scores_are_those_of_discriminant_analysis():
    labels = np.arange(90) % 3
    design = 100 * (np.random.default_rng(3).normal(size=(90, 4)) + np.eye(3, 4)[labels])
    scores = discriminant(design, np.eye(3)[labels].T / 90).scores(design)
    assert scores.argmax(axis=0).tolist() == al.discriminant_check(design, labels).fitted.tolist()


def answers(n=240):
    random = np.random.default_rng(4)
    labels = np.arange(n) % 3
    frame = pd.DataFrame({"age": (labels * 8 + random.normal(40, 6, n)).round(), "same": 1})
    frame["shop"] = np.array([*"wxyz"])[np.where(random.random(n) < 0.6, labels, 3)]
    frame["noise"] = random.choice([*"abcdefghijkl"], n)
    return frame.mask(random.random(frame.shape) < 0.05), labels


def test_the_score_sheet_added_up_by_hand_gives_the_same_clusters():
    frame, labels = answers()
    tool = al.typing_tool(frame, labels, ["shop", "age"])
    points = tool.points()
    age = frame.age.to_numpy()[:, None] * points.loc["age", "(per unit)"].to_numpy()
    totals = np.where(np.isnan(age), points.loc["age", "(missing)"], age)
    totals += points.loc["shop"].loc[frame.shop.fillna("(missing)")].to_numpy()
    totals += points.loc["(constant)"].to_numpy()
    assert totals.argmax(axis=1).tolist() == tool.assign(frame).tolist()


def test_what_always_holds():
    frame, labels = answers()
    counts, order = np.arange(240) % 4, np.random.default_rng(1).permutation(240)
    rows = np.arange(240).repeat(counts)

    def figures(frame, labels, *weighting):
        table = al.Table.from_frame(frame.reset_index(drop=True), *weighting)
        tool = al.typing_tool(table, labels)
        return np.r_[tool.accuracies, tool.confusion.ravel(), tool.points().to_numpy().ravel()]

    copies = figures(frame.iloc[rows], labels[rows])
    assert_close(figures(frame, labels, counts, (), "frequency"), copies, absolute=1e-9)
    shuffled = figures(frame.iloc[order, ::-1], labels[order], counts[order] * 0.137)
    assert_close(shuffled, figures(frame, labels, counts), absolute=1e-9)


def test_one_telling_question_is_enough_even_among_three_people():
    tool = al.typing_tool(pd.DataFrame({"x": [*"aab"]}), [0, 0, 1])
    assert tool.assign(pd.DataFrame({"x": [*"ba"]})).tolist() == [1, 0]
    assert_close(tool.accuracy, 2 / 3)  # without the third, nothing is known of its cluster


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        (0, "1 or more"),
        (["shops"], 'Did you mean "shop"'),
        (["age", "same"], "alike in"),
        ([], "empty"),
    ],
)
def test_bad_questions_are_named(questions, message):
    with pytest.raises(al.InputError, match=message):
        al.typing_tool(*answers(), questions)
