"""What `typologia sample` does and says."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from analysis_lib.data.files.csv_output import inert, write_csv
from analysis_lib.errors import InputError, listing
from analysis_lib.publishing import new_file
from analysis_lib.sampling.allocation import (
    Allocation,
    allocate,
    named_strata,
    population_counts,
    quota_table,
    strata_deviations,
)
from analysis_lib.sampling.draws import Draw, draw_sample
from analysis_lib.sampling.sizes import margin_of_error, sample_size
from analysis_lib.study.init.yaml_text import yaml_text

_MOST_PRINTED = 40


def sample(options: Namespace) -> int:
    """Run one of the subcommands of `sample`."""
    tasks = {"size": _size, "margin": _margin, "allocate": _allocate, "quotas": _quotas}
    (tasks | {"draw": _draw})[options.task](options)
    return 0


def _size(options: Namespace) -> None:
    size = sample_size(options.margin, **_assumptions(options))
    print(f"Sample size: {size}\n{_precision(options, options.margin)}")


def _margin(options: Namespace) -> None:
    margin = margin_of_error(options.size, **_assumptions(options))
    print(f"Margin of error: {margin:.4g}\n{_precision(options, margin)}")


def _assumptions(options: Namespace) -> dict[str, Any]:
    keys = "proportion", "sd", "population", "confidence", "design_effect"
    return {key: getattr(options, key) for key in keys}


def _precision(options: Namespace, margin: float) -> str:
    if options.sd:
        aim = f"a mean to within {margin:.4g}, if the standard deviation is {options.sd:g}"
    else:
        share = f"a share near {100 * options.proportion:g}%" if options.proportion else "any share"
        aim = f"{share} to within {100 * margin:.3g} points"
    source = f" of {options.population:,}" if options.population else " that is much larger"
    effect = options.design_effect
    design = "simple random sampling" if effect == 1 else f"a design effect of {effect:g}"
    return (
        f"That gives {aim}, with {100 * options.confidence:g}% confidence,\n"
        f"for a population{source} and {design}."
    )


def _read(options: Namespace, names: Iterable[str | None]) -> Any:
    from analysis_lib.data.files.sheet import read_sheet

    return read_sheet(
        options.frame, list(filter(None, names)), options.decimal, encoding=options.encoding
    )


def _allocate(options: Namespace) -> None:
    sheet = _read(options, [*options.strata, options.counts, options.variable])
    strata, names = named_strata(sheet.cells, sheet.select(options.strata, "strata"))
    held: Any = np.bincount(strata)
    deviations = None
    if options.variable:
        if options.allocation != "neyman":
            raise InputError("Only --allocation neyman uses a --variable. Ask for it.")
        values = sheet.numbers(options.variable, "variable").to_numpy()
        if options.counts and held.max() > 1:
            raise InputError(f'Stratum "{names[held.argmax()]}" has several rows. Give it one.')
        deviations = (np.bincount if options.counts else strata_deviations)(strata, values)
    if options.counts:
        held = population_counts(sheet.numbers(options.counts, "counts"), strata)
    plan = allocate(options.size, held, options.allocation, deviations, names)
    _tell_allocation(plan, options.output)


def _tell_allocation(plan: Allocation, output: Path | None = None) -> None:
    columns = plan.names, plan.populations.astype(int), plan.sizes, plan.weights
    _tell_table(
        ["stratum", "population", "sample", "weight"], [*zip(*columns, strict=True)], output
    )
    remarks = {
        "Taken whole": plan.sizes == plan.populations,
        "Raised to 2, which a sampling error needs": (plan.ideal < 2) & (plan.populations > 2),
    }
    for remark, strata in remarks.items():
        if strata.any():
            print(f"{remark}: {listing(np.compress(strata, plan.names))}.")


def _quotas(options: Namespace) -> None:
    sheet = _read(options, [*options.by, options.counts])
    by = sheet.select(options.by, "by")
    frame, counts = sheet.cells[by].copy(), None
    if options.counts:
        counts = sheet.find(options.counts, "counts")
        frame[counts] = sheet.numbers(counts, "counts")
    table = quota_table(frame, by, options.size, counts)
    rows = [(*cell, share, quota) for cell, share, quota in table.itertuples()]
    _tell_table([*by, *table.columns], rows, options.output)
    for name in by if len(by) > 1 else ():
        print()
        totals = table.groupby(level=name, sort=False, observed=True).sum()
        _tell_table([name, *table.columns], list(totals.itertuples()))


def _draw(options: Namespace) -> None:
    sheet = _read(options, [*options.strata, options.units, options.variable])
    strata = sheet.select(options.strata, "strata")
    units = options.units and sheet.find(options.units, "units")
    draw = draw_sample(
        sheet.cells,
        options.size,
        strata=strata,
        allocation=options.allocation,
        variable=sheet.numbers(options.variable, "variable") if options.variable else None,
        units=units,
        per_unit=options.per_unit,
        systematic=options.systematic,
        seed=options.seed,
    )
    weight, *population = _write_draw(draw, sheet.cells, options.output)
    source = f" in {options.size:,} units" if units else ""
    print(
        f"Wrote {options.output}: {len(draw.rows):,} of {len(sheet):,} rows{source}, "
        f"with seed {options.seed}."
    )
    if strata:
        _tell_allocation(draw.allocation)
    design = {"strata": strata, "units": [units] if units else [], "population": population}
    keys = {key: names if len(names) > 1 else names[0] for key, names in design.items() if names}
    print(
        f"\nIn a study, put this under the dataset:\n    path: {yaml_text(str(options.output))}"
        f"\n    weights: {weight}\n    design: {yaml_text(keys)}"
    )


def _write_draw(draw: Draw, frame: Any, output: Path) -> list[str]:
    """Write the rows that were drawn, and return the names of the columns that were added."""
    taken, added = {name.casefold() for name in frame.columns}, []
    for name in ["weight", "stratum_size", "unit_size"][: 1 + len(draw.populations)]:
        while name in taken:
            name = f"sample_{name}"
        added.append(name)
    more = zip(draw.weights.tolist(), *(each.tolist() for each in draw.populations), strict=True)
    cells = frame.iloc[draw.rows].to_numpy(object)
    rows = ([*row, *own] for row, own in zip(cells.tolist(), more, strict=True))
    _write(output, [*frame.columns, *added], rows)
    if formulas := sorted(cell for cell in set(cells.flat) if inert(cell) != cell):
        print(f"An apostrophe keeps spreadsheets from running {listing(formulas, 3)} as formulas.")
    return added


def _write(output: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with new_file(output) as draft:
        write_csv(draft, header, rows)


def _tell_table(header: list[str], rows: Sequence[Any], output: Path | None = None) -> None:
    """Print the top of a table, with numbers on the right, and write it all if that is asked."""
    lines = [header] + [
        [f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in rows[:_MOST_PRINTED]
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.ljust if isinstance(cell, str) else str.rjust for cell in rows[0]]
    for line in lines:
        print("  ".join(pad(x, width) for pad, x, width in zip(pads, line, widths, strict=True)))
    if len(rows) > _MOST_PRINTED:
        print(f"... and {len(rows) - _MOST_PRINTED:,} more.")
    if output:
        _write(output, header, rows)
        print(f"Wrote {output}.")
