"""Diaries by the clock, logs of events, and the waves of panels."""

from datetime import time

import numpy as np
import pandas as pd
import pytest
from sequence_text import refusal, spells, written

import analysis_lib as al

# Sleep, work and leisure, in hours from 04:00. Both people sleep past midnight.
DAYS = {"x": "SSSSWWWWWWWWLLLLLLSSSSSS", "y": "SSWWWWWWWLLLLLLLLLLLLSSS"}
FOUR = pd.Timestamp("2024-03-05 04:00")


def diary(spell, days=DAYS):
    rows = []
    for later, (person, day) in enumerate(days.items()):
        bounds = [0, *(n for n in range(1, 24) if day[n] != day[n - 1]), 24]
        at = [spell(FOUR + pd.Timedelta(days=40 * later, hours=n)) for n in bounds]
        rows += [(person, at[n], at[n + 1], day[bounds[n]]) for n in range(len(bounds) - 1)]
    return spells(*rows)


@pytest.mark.parametrize(
    "spell",
    [
        lambda x: f"{x:%H:%M:%S}",
        lambda x: f"{x.hour}:{x:%M}",
        lambda x: f"{x:%I:%M %p}",
        lambda x: f"{x.hour}h{x:%M}",
        lambda x: f"{x.hour + 24 * (x.hour < 4)}:00",
        lambda x: f"{x:1899-12-31 %H:%M}",
        lambda x: f"{x:2024-05-06 %H:%M}",
        lambda x: time(x.hour),
        lambda x: pd.Timedelta(hours=x.hour),
        lambda x: x,
        lambda x: f"{x:%d/%m/%Y %H:%M}",
        lambda x: f"{x:%d%b%Y:%H:%M:%S}".upper(),
        lambda x: f"{x:%Y-%m-%dT%H:%M:%S}+01:00",
    ],
)
def test_a_diary_passes_midnight_however_its_times_are_written(spell):
    sequences = al.Sequences.from_spells(diary(spell).iloc[[3, 1, 0, 2, 7, 4, 6, 5]], unit="30 min")
    assert written(sequences) == ["".join(2 * x for x in day) for day in DAYS.values()]
    assert sequences.positions[:2] + sequences.positions[-1:] == ("04:00", "04:30", "03:30")


def by_clock(moment):
    return f"{moment:%H:%M}"


@pytest.mark.parametrize("seed", range(3))
def test_slots_agree_with_a_diary_kept_minute_by_minute(seed):
    random, rows, expected = np.random.default_rng(seed), [], []
    for person in range(12):
        bounds = np.r_[0, np.sort(random.choice(np.arange(1, 1440), 30, replace=False)), 1440]
        states = random.choice(list("ABC"), 31)
        at = [by_clock(FOUR + pd.Timedelta(minutes=n)) for n in bounds]
        rows += [(person, at[n], at[n + 1], state) for n, state in enumerate(states)]
        slots = states.repeat(np.diff(bounds)).reshape(-1, 15).tolist()
        expected.append("".join(max(slot, key=slot.count) for slot in slots))
    frame = spells(*rows).sample(frac=1, random_state=seed)
    found = written(al.Sequences.from_spells(frame, unit="15 minutes"))
    assert found == [expected[person] for person in frame.id.unique()]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, DAYS["x"]),
        ({"day_start": "00:00"}, DAYS["x"][20:] + DAYS["x"][:20]),
        ({"positions": {"from": "07:00", "to": "16:00"}}, DAYS["x"][3:13]),
        ({"positions": {"from": "21:00", "to": "01:00"}}, DAYS["x"][17:22]),
        ({"positions": {"from": "04:00", "to": "04:00"}}, DAYS["x"]),
    ],
)
def test_a_diary_may_be_turned_or_cut(options, expected):
    assert written(al.Sequences.from_spells(diary(by_clock), **options))[0] == expected


def test_a_last_episode_may_overrun_the_day_and_one_episode_may_fill_it():
    frame = spells(
        (1, "04:00", "06:00", "A"), (1, "06:00", "23:00", "B"), (1, "23:00", "07:00", "C")
    )
    frame = pd.concat([frame, spells((2, "04:00", "04:00", "A"))])
    assert written(al.Sequences.from_spells(frame)) == ["AA" + 17 * "B" + 5 * "C", 24 * "A"]


def test_a_night_shift_begins_after_the_hours_that_nobody_records():
    frame = spells(
        (1, "22:00", "01:00", "A"), (1, "01:00", "03:00", "B"), (2, "23:00", "2:00", "B")
    )
    assert written(al.Sequences.from_spells(frame)) == ["AAABB", "*BBB"]


def test_a_row_for_each_slot_needs_the_start_of_the_day():
    times = [by_clock(FOUR + pd.Timedelta(hours=n)) for n in range(24)]
    frame = pd.DataFrame({"id": 1, "time": times, "state": list(DAYS["x"])})
    assert "day_start: The times do not show" in refusal(al.Sequences.from_long, frame)
    assert written(al.Sequences.from_long(frame, day_start="4:00")) == [DAYS["x"]]


def test_stamps_may_span_days_or_count_from_an_origin():
    frame = spells((1, "2024-03-05 12:00", "2024-03-06", "A"), (1, "2024-03-06", "2024-03-07", "B"))
    sequences = al.Sequences.from_spells(frame, unit="12 hours")
    assert sequences.positions == ("Day 1 12:00", "Day 2 00:00", "Day 2 12:00")
    frame = frame.assign(admitted="2024-03-05 06:00")
    sequences = al.Sequences.from_spells(frame, unit="6 hours", origin="admitted")
    assert (written(sequences), sequences.positions[:2]) == (["AABBBB"], ("6", "12"))


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        ([("04:00", "05:00")], {"unit": "day"}, "unit: These are times of day"),
        ([("04:00", "05:70")], {}, 'Row 0, column "start" holds "04:00", but other times'),
        ([("04:00", None)], {}, 'Column "end" is empty in row 0'),
        ([("04:00", "05:00")], {"day_start": "dawn"}, 'day_start: "dawn" is not a time of day'),
        ([(240, 300)], {"unit": "10 minutes"}, "give the unit as a bare number"),
        ([(1, 2)], {"day_start": "04:00"}, "day_start: This is for times of day"),
        ([("2020-01", "2020-05")], {"unit": 2}, "unit: The times are dates"),
    ],
)
def test_faulty_diaries_are_refused(rows, options, expected):
    frame = spells(*[(1, *times, "A") for times in rows])
    assert expected in refusal(al.Sequences.from_spells, frame, **options)


def test_minutes_that_are_counted_fall_into_slots_too():
    frame = spells((1, 240, 264, "A"), (1, 264, 280, "B"))
    assert written(al.Sequences.from_spells(frame, unit=10, end_included=False)) == ["AABB"]


def panel(*times):
    rows = [
        (case, time, "AB"[n % 2]) for case, own in enumerate(times) for n, time in enumerate(own)
    ]
    return pd.DataFrame(rows, columns=["id", "time", "state"])


@pytest.mark.parametrize(
    ("times", "options", "positions", "rows"),
    [
        ([[2008, 2010, 2012], [2008, 2012]], {}, "2008 2010 2012", ["ABA", "A*B"]),
        ([[2004, 2006, 2011], [2006, 2011]], {}, "2004 2006 2011", ["ABA", "*AB"]),
        ([[50, 52, 54], [51, 53]], {}, "50 52 54", ["ABA", "AB"]),
        ([["2008-03", "2009-03"]], {}, "2008-03 2009-03", ["AB"]),
        ([["2008q4", "2009-Q1"]], {}, "2008-10 2009-01", ["AB"]),
        ([["2009-11-30", "2011-02-14"]], {"unit": "2 years"}, "2009 2011", ["AB"]),
        ([[2008, 2010, 2012]], {"positions": {"from": 2009}}, "2010 2012", ["BA"]),
        ([[2008, 2009, 2012]], {"positions": [2008, 2012]}, "2008 2012", ["AA"]),
        ([[2008, 2010]], {"unit": 1}, "2008 2009 2010", ["A*B"]),
    ],
)
def test_the_positions_of_a_panel_are_its_waves(times, options, positions, rows):
    sequences = al.Sequences.from_long(panel(*times), **options)
    assert (" ".join(sequences.positions), written(sequences)) == (positions, rows)


def test_waves_two_years_apart_give_ages_two_years_apart():
    frame = panel([2008, 2010], [2008, 2010]).assign(born=[1950, 1950, 1949, 1949])
    sequences = al.Sequences.from_long(frame, origin="born")
    assert (sequences.positions, written(sequences)) == (("58", "60"), ["AB", "AB"])


@pytest.mark.parametrize(
    "times",
    [
        ["2024-06-15 09:05:00", "2024-06-15 10:00:00", "2024-06-16"],
        ["2024-06-15T08:00:00.25Z", "2024-06-15T08:00:00.5Z", "2024-06-15T08:00:01Z"],
        ["2024-10-27T02:30+02:00", "2024-10-27T02:10+01:00", "2024-10-26T22:00-05:00"],
        ["31/01/2024 23:00", "01/02/2024 9:00", "01/02/2024 10:00"],
        ["1/31/2024 11:00 AM", "1/31/2024 12:30 PM", "1/31/2024 1:00 PM"],
        list(pd.to_datetime(["2024-01-31 23:00", "2024-02-01 00:00", "2025-01-01 03:00"])),
        ["23:10", "23:50", "00:20"],
        ["2023-12-31", "2024-01-02", "2031-01-01"],
        [9, 10.5, 1718438400123],
    ],
)
def test_events_follow_their_times_and_not_the_rows(times):
    frame = pd.DataFrame({"id": [*"xxx", "y"], "time": [*times, times[1]], "state": list("CABA")})
    sequences = al.Sequences.from_events(frame.iloc[[2, 3, 0, 1]])
    assert (written(sequences), sequences.positions) == (["CAB", "A"], ("1", "2", "3"))


@pytest.mark.parametrize("step", [1, -1])
def test_events_at_one_time_follow_the_priority_and_then_the_states(step):
    frame = pd.DataFrame({"id": 1, "time": [1, 2, 2, 2, 3], "state": list("DBACA")})[::step]
    assert written(al.Sequences.from_events(frame)) == ["DABCA"]
    assert written(al.Sequences.from_events(frame, priority=["C"], positions={"to": 3})) == ["DCA"]


def test_an_event_needs_a_time():
    frame = pd.DataFrame({"id": 1, "time": ["2024-01-01", None], "state": ["A", "B"]})
    assert 'Column "time" is empty in row 1' in refusal(al.Sequences.from_events, frame)


def episodes(spell=lambda x: f"{x:%H:%M}"):
    minutes = diary(lambda x: x).eval("end - start").dt.total_seconds() // 60
    return diary(spell).drop(columns="end").assign(minutes=minutes.astype(int), line=range(8))


@pytest.mark.parametrize(
    "keys",
    [
        {"end": False},
        {"duration": "minutes"},
        {"duration": "hours"},
        {"start": False, "duration": "minutes", "order": "line", "day_start": "04:00"},
    ],
)
@pytest.mark.parametrize("spell", [lambda x: f"{x:%H:%M}", str])
def test_a_diary_needs_only_its_starts_or_its_durations(keys, spell):
    frame = episodes(spell).assign(hours=lambda x: (x.minutes // 60).astype(str) + ":00")
    sequences = al.Sequences.from_spells(frame.iloc[[3, 1, 0, 2, 7, 4, 6, 5]], unit="hour", **keys)
    assert written(sequences) == list(DAYS.values())
    assert (sequences.positions[0], sequences.positions[-1]) == ("04:00", "03:00")


def test_durations_alone_follow_the_rows_and_a_last_night_is_cut():
    frame = episodes()
    frame.loc[3, "minutes"] += 150
    keys = {"start": False, "duration": "minutes"}
    assert written(al.Sequences.from_spells(frame, unit="hour", **keys)) == list(DAYS.values())
    counts = pd.DataFrame({"id": [1, 2, 1], "state": list("ABC"), "minutes": [2, 3, 1]})
    assert written(al.Sequences.from_spells(counts, **keys)) == ["AAC", "BBB"]


@pytest.mark.parametrize(("starts", "to"), [([1, 3], 5), (["2020-01", "2020-03"], "2020-05")])
def test_a_career_needs_only_its_starts_or_counts_its_durations_as_they_do(starts, to):
    frame = pd.DataFrame({"id": 1, "start": starts, "state": ["A", "B"], "n": [1, 2]})
    assert written(al.Sequences.from_spells(frame, end=False, positions={"to": to})) == ["AABBB"]
    assert written(al.Sequences.from_spells(frame, duration="n")) == ["A*BB"]
    with pytest.raises(al.InputError, match="last spell has no end"):
        al.Sequences.from_spells(frame, end=False)


@pytest.mark.parametrize(
    ("column", "value", "said"),
    [
        ("minutes", -5, 'Row 1, column "minutes" holds "-5", which is no duration'),
        ("minutes", "long", 'Row 1, column "minutes" holds "long", which is not a number'),
        ("minutes", None, 'Column "minutes" is empty in row 1'),
        ("line", 0, 'Rows 0 and 1 have the same id and the same "line"'),
    ],
)
def test_a_faulty_episode_is_refused_with_its_row(column, value, said):
    frame = episodes().astype(object)
    frame.loc[1, column] = value
    with pytest.raises(al.InputError, match=said):
        al.Sequences.from_spells(frame, start=False, duration="minutes", order="line", unit="hour")
