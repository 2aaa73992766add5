"""Long, spell and string layouts in Python."""

from collections import Counter
from datetime import date, timedelta
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from sequence_text import refusal, spells, written

import analysis_lib as al
from analysis_lib.data.text import near_twins

from reference import each_case, sequences_of


@each_case("sequences/descriptives", "spells-to-wide/.*")
def test_a_priority_gives_what_r_gets_from_row_order(case):
    priority = ["C", "B"] if case["params"]["overwrite"] else ["A"]
    sequences = al.Sequences.from_spells(
        pd.DataFrame(case["data"]["spells"]),
        start="begin",
        priority=priority,
        missing={"right": "keep"},
    )
    expected = case["expected"]
    assert written(sequences) == ["".join(x or "*" for x in row) for row in expected["wide"]]
    assert [f"y{position}" for position in sequences.positions] == expected["columns"]


@each_case("sequences/descriptives", "(biofam25|ragged_.*)/SPS")
@pytest.mark.parametrize("style", ["strings", "STS"])
def test_the_strings_that_r_writes_are_read_back(case, style):
    data = case["data"]
    sequences = al.Sequences.from_strings(
        case["expected"][style], alphabet=data["alphabet"], missing=data.get("missing")
    )
    assert written(sequences) == written(sequences_of(data))


@pytest.mark.parametrize("step", [1, -1])
def test_row_order_never_settles_an_overlap(step):
    frame = spells(("x", 1, 4, "A"), ("x", 3, 6, "B"))[::step]
    assert written(al.Sequences.from_spells(frame, priority=["A"])) == ["AAAABB"]
    assert written(al.Sequences.from_spells(frame, priority=["B", "A"])) == ["AABBBB"]
    said = refusal(al.Sequences.from_spells, frame)
    for expected in ["priority: ", 'id "x" at 3', '"A" in row 0', '"B" in row 1']:
        assert expected in said


def test_only_rival_states_without_a_priority_are_refused():
    frame = spells((1, 1, 3, "A"), (1, 2, 4, "A"), (1, 5, 6, "B"), (1, 6, 6, "C"), (1, 6, 7, "D"))
    assert written(al.Sequences.from_spells(frame, priority="D")) == ["AAAABDD"]
    assert "at 6" in refusal(al.Sequences.from_spells, frame, priority="A")
    assert written(al.Sequences.from_spells(frame, positions={"to": 5})) == ["AAAAB"]


def period_of(day, unit, born):
    """Count periods as a calendar does, or else as birthdays do."""
    if unit in ("day", "week"):
        return (day - (born or date(2001, 1, 1))).days // (7 if unit == "week" else 1)  # a Monday
    born = born or date(2001, 1, 1)
    months = 12 * (day.year - born.year) + day.month - born.month - (day.day < born.day)
    return months // (12 if unit == "year" else 1)


@pytest.mark.parametrize("unit", ["year", "month", "week", "day"])
@pytest.mark.parametrize("by_age", [False, True])
def test_dated_spells_agree_with_a_diary_kept_day_by_day(unit, by_age):
    random, longest = np.random.default_rng(5), {"year": 700, "month": 70}.get(unit, 14)
    births = [date(2000, 2, 29), date(1999, 12, 31), date(2000, 1, 30), date(2000, 3, 1)] * 5
    rows, expected = [], []
    for person, born in enumerate(births):
        diary = {}
        for state in "CBACBA":
            start = date(2003, 12, 20) + timedelta(int(random.integers(4 * longest)))
            days = [start + timedelta(n) for n in range(random.integers(1, longest))]
            rows.append((person, days[0], days[-1], state))
            diary |= {day: min(state, diary.get(day, state)) for day in days}
        periods = groupby(sorted(diary), lambda x, b=born: period_of(x, unit, by_age and b))
        expected.append(
            {key: Counter(map(diary.get, days)).most_common(1)[0][0] for key, days in periods}
        )
    frame = spells(*rows, born=np.repeat(births, 6)).sample(frac=1, random_state=1)
    axis = range(min(map(min, expected)), max(map(max, expected)) + 1)

    sequences = al.Sequences.from_spells(
        frame, unit=unit, origin="born" if by_age else None, priority=["A", "B"]
    )

    by_person = ["".join(own.get(x, "*") for x in axis).rstrip("*") for own in expected]
    assert written(sequences) == [by_person[person] for person in frame.id.unique()]
    assert not by_age or sequences.positions == tuple(map(str, axis))


@pytest.mark.parametrize(
    ("start", "end", "options"),
    [
        ("2020-03-04", "2020-05-25", {}),
        ("2020-03-04T08:00:00", "2020/5/25 17:30", {}),
        ("04/03/2020", "25/05/2020", {}),
        ("3/4/2020", "5/25/2020", {}),
        ("04.03.2020", "05.05.2020", {"date_order": "dmy"}),
        ("04mar2020", "May 25, 2020", {}),
        (20200304, 20200525, {}),
        (pd.Timestamp("2020-03-04"), pd.Timestamp("2020-05-25"), {}),
        ("2020-03", "05/2020", {"unit": None}),
        ("2020m3", "May 2020", {"unit": None}),
        (202003, 202005, {"unit": None}),
        ("2020-03-04", "2020-06-01", {"end_included": False}),
        ("1999-01-01", None, {"positions": {"from": "2020-03", "to": "2020-05"}}),
        ("2020-03-04", "9999-12-31", {"positions": {"to": "2020-05"}}),
    ],
)
def test_dates_are_read_however_they_are_written(start, end, options):
    frame = spells((1, start, end, "A"))
    sequences = al.Sequences.from_spells(frame, **{"unit": "month"} | options)
    assert sequences.positions == ("2020-03", "2020-04", "2020-05")
    assert written(sequences) == ["AAA"]


@pytest.mark.parametrize(
    ("start", "end", "options", "expected"),
    [
        ("03/04/2020", "05/06/2020", {"unit": "month"}, 'date_order: Row 0, column "start"'),
        ("25/03/2020", "04/26/2020", {"unit": "month"}, "if the day comes first"),
        ("2020-02-30", "2020-03-01", {"unit": "day"}, "neither a whole number nor a date"),
        ("25/03/20", "26/03/20", {"unit": "day"}, "the full year"),
        (2020.5, 2021.5, {}, "neither a whole number nor a date"),
        ("2020-03-04", "2020-05-25", {}, "unit: The times are dates"),
        (1, 2, {"unit": "monht"}, 'Did you mean "month"?'),
        (43831, 43900, {"unit": "month"}, "Remove unit"),
        (5, 3, {}, "end: The spell in row 0 ends (3) before it starts (5)"),
        (None, 3, {}, 'start: Column "start" is empty in row 0'),
        (1, None, {}, "open spells"),
        (1, 10**11, {}, "100000000000 (row 0). That makes 100,000,000,000 positions"),
        (1, 3, {"positions": {"from": 5, "to": 4}}, "leaves no position"),
        (1, 3, {"priority": ["a1"]}, 'priority: "a1" is not a state'),
        (1, 3, {"alphabet": ["B"]}, 'Row 0, column "state" holds "A"'),
    ],
)
def test_faulty_spells_are_refused(start, end, options, expected):
    assert expected in refusal(al.Sequences.from_spells, spells((1, start, end, "A")), **options)


def test_ages_put_cohorts_on_one_axis():
    frame = spells((1, 1990, 1991, "A"), (1, 1992, 1992, "B"), (2, 2001, 2002, "B"))
    for born in ([1975, None, 1985], ["1975-06-15", "", "1985-12-31"]):
        sequences = al.Sequences.from_spells(frame.assign(born=born), origin="born")
        assert sequences.positions == ("15", "16", "17")
        assert written(sequences) == ["AAB", "*BB"]


def test_long_rows_may_come_in_any_order_and_carry_a_weight():
    frame = pd.DataFrame(
        {"id": list("yxyx"), "wave": ["w10", "w8", "w8", "w9"], "state": list("ABCD")}
    ).assign(w=[2, 3, 2, 3])
    sequences = al.Sequences.from_long(frame, "w", time="wave")
    assert written(sequences) == ["C*A", "BD"]
    assert sequences.cases.row_weights.tolist() == [2, 3]
    said = refusal(al.Sequences.from_long, frame.assign(w=[2, 3, 4, 3]), "w", time="wave")
    assert 'changes within the id "y": "2" in row 0 and "4" in row 2' in said


@pytest.mark.parametrize("seed", range(5))
def test_any_sequence_survives_being_written_as_text(seed):
    random = np.random.default_rng(seed)
    states = ["A", "0", "12", "at home", "école", "a,b", "school (FE)"]
    separator = random.choice(["-", "/", ">", " - "])
    rows = [
        [*random.choice([*states, "*"], n).repeat(random.integers(1, 12, n)), "A"]
        for n in random.integers(0, 6, 40)
    ]
    wide = al.Sequences.from_wide(pd.DataFrame(map(pd.Series, rows)), alphabet=states)

    def as_spells(row):
        return [f"({state},{len(list(run))})" for state, run in groupby(row)]

    for texts in (map(separator.join, rows), (separator.join(as_spells(row)) for row in rows)):
        sequences = al.Sequences.from_strings(list(texts), alphabet=states, separator=separator)
        assert sequences.alphabet == wide.alphabet
        assert sequences.codes.tolist() == wide.codes.tolist()
        assert sequences.cases.of_row.tolist() == wide.cases.of_row.tolist()


def test_any_text_is_read_or_else_refused_in_words():
    random, outcomes = np.random.default_rng(1), Counter()
    for size in random.integers(1, 9, 300):
        text = "".join(random.choice([*"AB-(),02 *", "(A,2)", "A-"], size))
        try:
            sequences = al.Sequences.from_strings(["A-B", text])
        except al.InputError:
            outcomes["refused"] += 1
        else:
            outcomes["read"] += 1
            assert written(sequences)[0] == "AB"
            assert not any("-" in state for state in sequences.alphabet)
    assert min(outcomes["read"], outcomes["refused"]) > 30


def test_strings_may_be_letters_or_hold_hyphens_within_brackets():
    assert written(al.Sequences.from_strings(["AAB", "B*A"], separator="")) == ["AAB", "B*A"]
    sequences = al.Sequences.from_strings(["(part-time, 2) (-1,1)"], missing={"codes": [-1]})
    assert (sequences.alphabet, sequences.lengths.tolist()) == (("part-time",), [2])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(A,0)-(B,1)", 'Row 1, column "strings" holds "(A,0)"'),
        ("(A,2)-(B", 'holds "(B"'),
        ("A--9-B", "a separator with no state"),
        ("(A,999999999)", "row 1, with 999,999,999 positions"),
        ("A-C", 'Row 1, column "strings" holds "C"'),
        ("AAB", "separator: "),
    ],
)
def test_faulty_strings_are_refused(text, expected):
    assert expected in refusal(al.Sequences.from_strings, ["A", text], alphabet=["A", "B"])


def test_spells_that_share_a_single_position_overlap():
    spells = pd.DataFrame({"id": 1, "start": [1, 3], "end": [3, 5], "state": ["A", "B"]})
    with pytest.raises(al.InputError, match="overlap"):
        al.Sequences.from_spells(spells)
    assert al.Sequences.from_spells(spells, priority=["B"]).spells(0) == [(0, 2), (1, 3)]


@pytest.mark.parametrize(
    "mark", [".", ".a", ".z", ".Z", "._", "<NA>", "NaT", "\\N", "#NV", "?", "%"]
)
def test_a_mark_of_a_missing_value_is_no_state_in_any_layout(mark):
    cells = ["A", mark, "B"]
    long = pd.DataFrame({"id": 1, "time": [1, 2, 3], "state": cells})
    for sequences in (
        al.Sequences.from_wide([cells]),
        al.Sequences.from_strings(["-".join(cells)]),
        al.Sequences.from_long(long, unit=1),
        al.Sequences.from_events(long),
    ):
        assert written(sequences) == ["A*B"]
    assert al.Sequences.from_wide([cells], alphabet=cells).alphabet == tuple(cells)


def test_a_mark_for_no_value_is_an_id_only_among_words():
    panel = pd.DataFrame({"time": [1, 2, 1, 2], "state": [*"ABBA"]})
    with pytest.raises(al.InputError, match="no id in row 2 and 3"):
        al.Sequences.from_long(panel.assign(id=["7", "7", "NA", "NA"]))
    assert len(al.Sequences.from_long(panel.assign(id=["FR", "FR", "NA", "NA"]))) == 2


def test_a_no_break_space_is_kept_as_stored_typologies_spell_it_and_is_pointed_out():
    sequences = al.Sequences.from_strings(pd.Series(["Log in-Home", "Log\xa0in-Home"]))
    assert list(sequences.alphabet) == ["Home", "Log in", "Log\xa0in"]
    assert near_twins(sequences.alphabet) == [["Log in", "Log\xa0in"]]
