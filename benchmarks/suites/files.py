"""Reading and writing files, preparing columns, and samples, beside pandas.

A file is read as a study reads it: into numbers and categories, whose types nobody declares.
pandas keeps its default engines, but reads Excel through calamine, as we do.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

import analysis_lib as al
from analysis_lib.data.files.csv_output import write_columns
from analysis_lib.data.files.sheet import read_sheet
from benchmarks.harness import Bench, same
from benchmarks.meters import metered
from benchmarks.shapes import Shape


def run(bench: Bench) -> None:
    for part in (_reading, _writing, _preparing, _drawing):
        part(bench)


def _race(
    bench: Bench, work: str, shape: str, ours: Any, baseline: Any, answer: Any, tolerance: float = 0
) -> None:
    """Race pandas in this process. Each side is a call, and `answer` reads either's result."""
    if bench.wants(work, shape):
        (cost, found), (theirs, given) = metered(ours), metered(baseline)
        agrees = same(tolerance)(np.array(answer(found), float), np.array(answer(given), float))
        bench.versus(work, shape, cost, {"pandas": (theirs, agrees)})


def _survey(rows: int, columns: int) -> Any:
    """Make measurements, whole numbers and answers in turn, with a few empty cells."""
    random = np.random.default_rng(1)
    answers = ["never", "seldom", "often", "always"]
    kinds: list[Callable[[], Any]] = [
        lambda: np.where(random.random(rows) < 0.02, np.nan, random.normal(50, 9, rows).round(3)),
        lambda: random.integers(18, 90, rows),
        lambda: pd.Categorical.from_codes(random.integers(-1, 4, rows), answers),
    ]
    return pd.DataFrame({f"v{at}": kinds[at % 3]() for at in range(columns)})


def _long(people: int) -> Any:
    frame = Shape(people, 50).frame.drop(columns=["weight", "group"])
    frame = frame.melt("id", var_name="month", value_name="state").sort_values("id", kind="stable")
    return frame.assign(month=np.tile(np.arange(50), people))


def _save_ragged(frame: Any, path: Path) -> None:
    lines = frame.to_csv(index=False).splitlines()
    path.write_text("".join(f"{line.rstrip(',')}\n" for line in lines))


_WRITERS: dict[str, Any] = {
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "txt": _save_ragged,
    "parquet": pd.DataFrame.to_parquet,
    "xlsx": partial(pd.DataFrame.to_excel, index=False),
    "sav": lambda frame, path: pyreadstat.write_sav(
        frame.assign(**{x: frame[x].cat.codes + 1 for x in frame.columns[2::3]}),
        path,
        variable_value_labels={x: dict(enumerate("abcde")) for x in frame.columns[2::3]},
    ),
}
_READERS: dict[str, Any] = {
    "csv": pd.read_csv,
    "txt": partial(pd.read_csv, low_memory=False),
    "parquet": pd.read_parquet,
    "xlsx": partial(pd.read_excel, engine="calamine"),
    "sav": pd.read_spss,
}


def _reading(bench: Bench) -> None:
    files: list[tuple[str, str, str, Callable[[], Any]]] = [
        ("CSV", "csv", "200,000 × 18 survey", partial(_survey, 200_000, 18)),
        ("CSV", "csv", "41 × 12 survey", partial(_survey, 41, 12)),
        ("CSV", "csv", "5,000 × 500 survey", partial(_survey, 5000, 500)),
        ("CSV", "csv", "50,000 sequences, wide", lambda: Shape(50_000).frame),
        ("CSV", "txt", "50,000 sequences, ragged", lambda: Shape(50_000, shortest=0.1).frame),
        ("CSV", "csv", "1,000,000 months, long", partial(_long, 20_000)),
        ("Parquet", "parquet", "200,000 × 18 survey", partial(_survey, 200_000, 18)),
        ("SPSS", "sav", "200,000 × 18 survey", partial(_survey, 200_000, 18)),
        ("Excel", "xlsx", "5,000 × 18 survey", partial(_survey, 5000, 18)),
    ]
    for name, suffix, shape, make in files:
        if bench.wants(work := f"Reading {name}", shape):
            _WRITERS[suffix](make(), path := bench.scratch / f"table.{suffix}")
            baseline = partial(_by_pandas, _READERS[suffix], path)
            _race(bench, work, shape, partial(_as_a_study, path), baseline, _digest, 1e-9)


def _as_a_study(path: Path) -> dict[str, Any]:
    sheet = read_sheet(path)
    return {
        name: (sheet.numbers if sheet.holds_numbers(name, "") else sheet.categories)(name, "")
        for name in sheet.header
    }


def _by_pandas(read: Any, path: Path) -> Any:
    frame = read(path)
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))


def _digest(columns: Any) -> list[float]:
    """Weigh each number, or the place of each answer in the alphabet, by its row."""
    sums = []
    for _, column in columns.items():
        values = (
            pd.factorize(column.astype(object), sort=True)[0]
            if column.dtype == "category"
            else column
        )
        sums.append(np.nansum(values * np.arange(1, len(values) + 1)))
    return sums


def _writing(bench: Bench) -> None:
    for rows, partitions in [(500_000, 0), (712, 0), (100_000, 36)]:
        shape = f"{rows:,} rows of {f'{partitions} partitions' if partitions else 'memberships'}"
        if not bench.wants("Writing CSV", shape):
            continue
        random = np.random.default_rng(1)
        columns = {"id": np.arange(rows).astype(str), "cluster": random.integers(1, 6, rows)}
        columns |= {f"k{at}": random.integers(1, 11, rows) for at in range(1, partitions)}
        if not partitions:
            names = np.array(["", "School", "Work", "Training, then work", "Study", "None"], object)
            columns |= {"name": names[columns["cluster"]], "silhouette": random.random(rows)}

        def ours(columns: Any = columns) -> Path:
            write_columns(path := bench.scratch / "ours.csv", columns, columns.values())
            return path

        def baseline(columns: Any = columns) -> Path:
            pd.DataFrame(columns).to_csv(path := bench.scratch / "theirs.csv", index=False)
            return path

        _race(
            bench,
            "Writing CSV",
            shape,
            ours,
            baseline,
            lambda x: _digest(_by_pandas(pd.read_csv, x)),
        )


def _preparing(bench: Bench) -> None:
    for rows in (500_000, 200):
        frame, shape = _survey(2 * rows, 6).dropna().head(rows), f"{rows:,} rows"
        answers, ages = (frame.v2, frame.v5), frame[["v1"]]
        crossed = partial(al.cross_table, *answers), partial(pd.crosstab, *answers)
        _race(bench, "Cross-table", shape, *crossed, np.ravel)
        quintiles = partial(_quintiles, ages), partial(pd.qcut, ages.v1, 5)
        _race(bench, "Quintiles", shape, *quintiles, lambda cut: cut.cat.codes.mean(), 0.02)
        means = partial(_stratified_mean, frame), partial(_stratified_mean_by_pandas, frame)
        _race(bench, "Stratified mean and its error", shape, *means, np.ravel, 1e-9)


def _quintiles(ages: Any) -> Any:
    return al.apply_transforms(ages, al.fit_transforms(ages, {"v1": {"quantiles": 5}})).v1


def _stratified_mean(frame: Any) -> Any:
    return al.Estimator(al.SampleDesign.from_frame(frame, "v2"), frame.v1).means(frame.v0)[:2]


def _stratified_mean_by_pandas(frame: Any) -> Any:
    mean = np.average(frame.v0, weights=frame.v1)
    strata = ((frame.v0 - mean) * frame.v1 / frame.v1.sum()).groupby(frame.v2, observed=True)
    return mean, np.sqrt((strata.var() * strata.size()).sum())


def _drawing(bench: Bench) -> None:
    """The two sides draw other rows, so each stratum's count and weight stand for the answer."""
    for rows, size in [(1_000_000, 5000), (2000, 100)]:
        random = np.random.default_rng(1)
        district = random.integers(rows // 40, size=rows)
        frame = pd.DataFrame({"id": np.arange(rows), "region": district % 5, "district": district})
        frame = frame.assign(
            age=random.integers(18, 90, rows), income=random.lognormal(10, 1, rows)
        )
        draws = {
            "Stratified draw, Neyman": (
                _neyman,
                {"allocation": "neyman", "variable": "income"},
                size,
            ),
            "Two-stage draw": (_two_stages, {"units": "district", "per_unit": 10}, size // 4),
        }
        for work, (baseline, options, count) in draws.items():

            def ours(frame: Any = frame, count: int = count, options: Any = options) -> Any:
                draw = al.draw_sample(frame, count, strata="region", **options)
                return frame.iloc[draw.rows].assign(weight=draw.weights)

            theirs, tolerance = partial(baseline, frame, count), 3 / count**0.5
            _race(bench, work, f"{rows:,} rows", ours, theirs, _by_region, tolerance)


def _by_region(sample: Any) -> Any:
    return sample.groupby("region").weight.agg(["size", "sum"])


def _neyman(frame: Any, size: int) -> Any:
    strata = frame.groupby("region")
    claims = strata.size() * strata.income.std()
    sizes = (size * claims / claims.sum()).round().astype(int)
    return pd.concat(
        rows.sample(sizes[name], random_state=1).assign(weight=len(rows) / sizes[name])
        for name, rows in strata
    )


def _two_stages(frame: Any, size: int) -> Any:
    units = frame.groupby(["region", "district"]).size().reset_index(name="rows")
    drawn = units.groupby("region").sample(frac=size / len(units), random_state=1)
    rows = frame[frame.district.isin(drawn.district)].groupby("district").sample(10, random_state=1)
    members = rows.district.map(drawn.set_index("district").rows)
    return rows.assign(weight=len(units) / size * members / 10)
