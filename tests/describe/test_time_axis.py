"""Time in ages, years and hours: ticks, moments and durations."""

import pytest

from analysis_lib.data.sequences.periods import Counting
from analysis_lib.describe.time_units import time_axis
from analysis_lib.errors import InputError

MONTHS = [f"m{n}" for n in range(1, 241)]
SLOTS = [f"{(4 + n // 6) % 24:02}:{n % 6}0" for n in range(144)]
CALENDAR = [f"{1993 + (n + 6) // 12}-{(n + 6) % 12 + 1:02}" for n in range(72)]
AGES = list(map(str, range(216, 456)))


def ticks(axis, room):
    return [(round(place, 6), name) for place, name in axis.ticks(lambda _: room)]


@pytest.mark.parametrize(
    "axis",
    [
        time_axis(MONTHS, start=18, per_unit=12, label="Age"),
        time_axis(AGES, Counting("month", "born")),
    ],
)
def test_months_of_age_are_told_in_years(axis):
    assert (axis.label, axis.at(158)) == ("Age", "at age 31 years 2 months")
    assert ticks(axis, 5) == [(24, "20"), (84, "25"), (144, "30"), (204, "35")]
    assert [axis.duration(22), axis.duration(12)] == ["1 year 10 months", "1 year"]
    assert list(map(axis.brief, [22, 48, 3])) == ["1y10m", "4y", "3m"]


@pytest.mark.parametrize(
    "axis",
    [
        time_axis(SLOTS),
        time_axis(MONTHS[:144], start="04:00", per_unit=6),
        time_axis(MONTHS[:144], start=4, per_unit=6, label="Time of day"),
    ],
)
def test_slots_are_told_by_the_clock(axis):
    assert axis.extent == "24 hours in steps of 10 minutes, from 04:00 to 03:50"
    assert ticks(axis, 4) == [(12, "06:00"), (48, "12:00"), (84, "18:00"), (120, "00:00")]
    assert (axis.brief(33), axis.duration(33)) == ("5h30", "5 hours 30 minutes")


@pytest.mark.parametrize(
    "axis",
    [
        time_axis(CALENDAR),
        time_axis([f"X{month.replace('-', '.')}.01"[:8].replace(".", "_") for month in CALENDAR]),
        time_axis(MONTHS[:72], start="1993-07"),
    ],
)
def test_calendar_months_are_marked_by_years(axis):
    assert axis.extent == "72 months, from July 1993 to June 1999"
    assert ticks(axis, 3) == [(6, "1994"), (30, "1996"), (54, "1998")]
    assert (axis.at(8), axis.brief(22)) == ("in March 1994", "22")


@pytest.mark.parametrize(
    ("positions", "options", "extent"),
    [
        ("2008 2010 2012", {}, "6 years in steps of 2 years, from 2008 to 2012"),
        ("y2004 y2006 y2011", {}, "3 waves, from 2004 to 2011"),
        ("Nov.99 Dec.99 Jan.00", {}, "3 months, from November 1999 to January 2000"),
        ("2024-01-01 2024-01-08", {}, "2 weeks, from 1 January 2024 to 8 January 2024"),
        ("age15 age16", {}, "2 years, from age 15 to age 16"),
        ("15 16", {"label": "Age"}, "2 years, from age 15 to age 16"),
        ("a b", {"start": 0, "per_unit": 2, "unit": "terms"}, "1 term in steps of 0.5 terms"),
        ("1 2 3", {"counting": Counting("event")}, "3 events, from event 1 to event 3"),
        ("m1 m2 m3", {"label": "Month"}, "3 months, from m1 to m3"),
        ("m1 m2 m3", {"label": "Age"}, "3 positions, from m1 to m3"),
        ("Jan01 Jan02 Jan03", {}, "3 positions, from Jan01 to Jan03"),
        ("1 2 3", {}, "3 positions, from 1 to 3"),
    ],
)
def test_positions_show_their_unit_or_stay_positions(positions, options, extent):
    assert time_axis(positions.split(), **options).extent.startswith(extent)


def test_a_title_in_months_keeps_the_ticks_in_months():
    axis = time_axis(AGES, Counting("month", "diagnosis"), label="Months since diagnosis")
    assert (ticks(axis, 2), axis.duration(22)) == ([(0.5, "216"), (120.5, "336")], "22 months")


def test_a_start_that_is_no_time_is_refused():
    with pytest.raises(InputError, match='cannot start at "spring"'):
        time_axis(MONTHS, start="spring")
