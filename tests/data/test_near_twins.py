"""Labels that are probably one label, spelt in two ways."""

import pytest

from analysis_lib.data.text import near_twins


@pytest.mark.parametrize(
    "twins",
    [
        ["work", "work."],
        ["work", "\uff57\uff4f\uff52\uff4b"],
        ["work", "wo\u200brk"],
        ["work", '"Work"'],
        ["part-time", "part time", "part_time", "parttime"],
        ["at home", "at  home"],
        ["école", "ecole"],
        ["don't know", "don\u2019t know"],
    ],
)
def test_spellings_of_one_label_are_found(twins):
    assert near_twins(["school", *twins, "workshop"]) == [twins]


def test_signs_and_digits_that_mean_something_keep_labels_apart():
    labels = ["A+", "A-", "A", "a", "<5", ">5", "5", "-5", "1.5", "15", "1-5", "か", "が", "-", "+"]
    assert near_twins(labels) == []
