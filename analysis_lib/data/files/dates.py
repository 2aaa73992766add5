"""Dates and times, from the numbers as which statistical programs store them."""

import re
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa

from analysis_lib.arrays import Floats
from analysis_lib.data.codebook import DateUnit, Variable
from analysis_lib.data.files.grid import Column
from analysis_lib.data.files.stored_values import DURATION, MOMENT
from analysis_lib.errors import InputError

DAY = 86_400
SAS_ORIGIN, SPSS_ORIGIN = "1960-01-01", "1582-10-14"
_MOST_OFFSETS = 12  # that one place has had from UTC


class Clock(NamedTuple):
    """How numbers count time. Without an origin, they are times of day or durations."""

    origin: str | None
    seconds: float = 0
    months: int = 0
    """What one counts for."""
    unit: DateUnit | None = None


# By program, the display formats that make a number a time. The first that fits is taken.
_CLOCKS = {
    "stata": {
        r"%-?t[cC](?!.*(CC|YY|yy|DD|dd|NN|nn|Mon|mon)).*(HH|Hh|hH|hh|MM|mm).*": Clock(None, 1e-3),
        r"%-?t[cC].*": Clock(SAS_ORIGIN, 1e-3),
        r"%-?t?d.*": Clock(SAS_ORIGIN, DAY),
        r"%-?tw.*": Clock(SAS_ORIGIN, unit="week"),
        r"%-?tm.*": Clock(SAS_ORIGIN, months=1, unit="month"),
        r"%-?tq.*": Clock(SAS_ORIGIN, months=3, unit="quarter"),
        r"%-?th.*": Clock(SAS_ORIGIN, months=6),
    },
    "spss": {
        r"[MD]?TIME": Clock(None, 1),
        r"[AEJS]?DATE|DATETIME|YMDHMS|WKYR": Clock(SPSS_ORIGIN, 1),
        r"MOYR": Clock(SPSS_ORIGIN, 1, unit="month"),
        r"QYR": Clock(SPSS_ORIGIN, 1, unit="quarter"),
    },
    "sas": {
        r"TIME(AMPM)?|HHMM|HOUR|MMSS|TOD|(E|B|IS)8601(TM|TZ|LZ)|NLTIM(E|AP)": Clock(None, 1),
        r"DATETIME|(DATE|MDY)AMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(E|B|IS)8601(D[NTXZ]|LX)"
        r"|NLDATM[A-Z]*|EURDFDT": Clock(SAS_ORIGIN, 1),
        r"MONYY|YYMON|(MMYY|YYMM)[CDNPS]?|NLDATEYM[LMS]?|EURDFMY": Clock(
            SAS_ORIGIN, DAY, unit="month"
        ),
        r"YYQR?[CDNPS]?|NLDATEYQ[LMS]?": Clock(SAS_ORIGIN, DAY, unit="quarter"),
        r"DATE|DAY|(DDMMYY|MMDDYY|YYMMDD)[BCDNPS]?|(E|B|IS)8601DA|DOWNAME|JUL(DAY|IAN)|MINGUO|NENGO"
        r"|MON(NAME|TH)|QTRR?|WEEK(DAT[EX]|DAY|[UVW])|WORDDAT[EX]|YEAR|NLDATE[A-Z]*"
        r"|EURDF(D[DEN]|DWN|MN|WDX|WKX)": Clock(SAS_ORIGIN, DAY),
    },
}


def clock_of(program: str, display: str | None) -> Clock | None:
    """Return how a column counts time, if its display format says that it does."""
    name = display or "" if program == "stata" else (display or "").upper().rstrip("0123456789.")
    return next((x for shape, x in _CLOCKS[program].items() if re.fullmatch(shape, name)), None)


def time_column(name: str, counts: Floats, clock: Clock, label: str = "") -> Column:
    """Return counts as dates or times. A month or a quarter is its first day."""
    gaps = ~np.isfinite(counts)
    counts = np.where(gaps, 0, counts)
    # To the millisecond: a double holds seconds since 1582 no better than to two microseconds.
    elapsed = (np.rint(counts * clock.seconds * 1000) * 1000).astype("m8[us]")
    if clock.origin is None:
        return Column(name, pa.array(elapsed, DURATION, mask=gaps), Variable(label, "time"))
    if clock.months:
        moments = np.datetime64(clock.origin, "M") + (counts * clock.months).astype("m8[M]")
    elif clock.unit == "week":  # Stata's years have 52 weeks, of which the last is longer
        years, weeks = np.divmod(counts.astype(np.int64), 52)
        moments = (np.datetime64(clock.origin, "Y") + years).astype("M8[D]") + 7 * weeks
    else:
        moments = np.datetime64(clock.origin) + elapsed
    months = moments[~gaps].astype("M8[M]")
    are_firsts = (months == moments[~gaps]).all() and not (
        clock.unit == "quarter" and (months.astype(np.int64) % 3).any()
    )
    unit = clock.unit if are_firsts or clock.unit == "week" else None
    cells = pa.array(moments.astype("M8[us]"), MOMENT, mask=gaps)
    return Column(name, cells, Variable(label, "date", unit=unit))


def period_column(name: str, periods: Any) -> Column:
    """Return a pandas PeriodIndex as dates; a year is a number."""
    code = periods.freqstr[0]
    if code in "YA":
        return Column(name, pa.array(np.where(periods.isna(), np.nan, periods.year)))
    units: dict[str, DateUnit] = {"M": "month", "Q": "quarter", "W": "week"}
    starts = pa.array(periods.start_time).cast(MOMENT)
    return Column(name, starts, Variable(type="date", unit=units.get(code)))


def checked_zone(timezone: str) -> str:
    try:
        ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f'There is no time zone "{timezone}". Name one as in Europe/Paris or UTC.', "timezone"
        ) from None
    return timezone


def local_column(name: str, seconds: Floats, zone: str | None, label: str) -> Column:
    """Return seconds from 1970 in UTC as the clocks of a zone showed them.

    Without a zone they are read only if, in some zone, they are all midnights.
    """
    column = time_column(name, seconds, Clock("1970-01-01", 1), label)
    instants = pd.DatetimeIndex(column.cells.to_numpy(zero_copy_only=False), tz="UTC")
    if zone is None:
        if (zone := _zone_of_midnights(instants.dropna().unique())) is None:
            return column._replace(
                fault="holds times that R saved without their time zone. "
                "Name the zone of the computer that made them, as in timezone: Europe/Paris."
            )
        column = column._replace(
            note=f"“{name}” was saved without a time zone. Its times are all midnights in some "
            "zone, so they were read as dates. If they are not, set timezone."
        )
    return column._replace(cells=pa.array(instants.tz_convert(zone).tz_localize(None), MOMENT))


def _zone_of_midnights(instants: Any) -> str | None:
    """Return a zone in which all the instants are midnights, if all such agree on the dates."""
    if len((instants - instants.normalize()).unique()) > _MOST_OFFSETS:
        return None
    zones = {}
    for zone in sorted(available_timezones()):
        local = instants.tz_convert(ZoneInfo(zone)).tz_localize(None)
        if local.is_normalized:
            zones[local.asi8.tobytes()] = zone
    return zones.popitem()[1] if len(zones) == 1 else None
