"""What each subcommand does and says."""

import atexit
import gc
import json
import os
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from rich.console import Console
from rich.markup import escape

from analysis_lib.errors import InputError
from analysis_lib.study.planning.plan import plan_study

_console = Console(highlight=False, soft_wrap=True)
_DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".sav", ".dta", ".rds", ".rdata", ".parquet")


def _study_file(options: Namespace) -> Path:
    if options.study and options.study.suffix.lower() in _DATA_SUFFIXES:
        raise InputError(
            f"{options.study} holds data, not a study. Write a study for it first: "
            f"typologia init {options.study}"
        )
    if options.study:
        return options.study
    for path in (Path("study.yaml"), Path("config/config.yaml")):
        if path.exists():
            return path
    raise InputError(
        "There is no study.yaml here. Name a study, or write one: typologia init data.csv"
    )


def _init(options: Namespace) -> int:
    from analysis_lib.study.init.starter import write_starter

    for line in write_starter(options.data, options.output, options.encoding):
        print(line)
    print(f"Wrote {options.output}. Read it over, then: typologia run {options.output}")
    return 0


def _check(options: Namespace) -> int:
    from analysis_lib.study.planning.capacity import (
        reading_mb,
        refuse_what_cannot_fit,
        size_in_words,
    )

    plan = plan_study(path := _study_file(options), None)
    refuse_what_cannot_fit(plan, Path("results"), is_local=True)
    _console.print(
        f"[green]{escape(str(path))} has no problems.[/] It takes {len(plan.jobs)} jobs."
    )
    for name, sizes in plan.datasets.items():
        memory = max(job["mem_mb"] for job in plan.jobs.values() if job["dataset"] == name)
        _console.print(
            f"[bold]{escape(name)}[/]: {sizes['rows']:,} rows, {sizes['distinct']:,} distinct; "
            f"{sizes['solutions']:,} solutions by {escape(', '.join(sizes['algorithms']))}; "
            f"at most {size_in_words(memory)} of memory a job, "
            f"and {size_in_words(sizes['disk_mb'])} of disk"
        )
        for note in sizes["notes"]:
            _console.print(f"  Note: {note}", markup=False)
    _console.print(f"Beside the jobs, reading the data takes {size_in_words(reading_mb())}.")
    return 0


def _run(options: Namespace) -> int:
    gc.set_threshold(200_000)  # imports make many objects, and no garbage
    atexit.register(gc.freeze)
    # Idle threads of NumPy would spin for long, on the cores that other jobs need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    from analysis_lib.study.command.runner import run_study

    datasets = run_study(_study_file(options), options.output, options.flags, _console)
    if datasets is None:
        _console.print("[red]The run did not finish.[/] The same command goes on from here.")
        return 1
    for name in datasets:
        folder = options.output / name
        if (folder / "summary.json").exists():
            _tell_result(name, folder)
    return 0


def _tell_result(name: str, folder: Path) -> None:
    summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    chosen = summary["chosen"]
    _console.print(
        f"\n[bold]{escape(name)}: {chosen['k']} clusters[/] by {escape(chosen['algorithm'])} on "
        f"{escape(chosen['distance'])}; silhouette {summary['quality']['ASWw']:.2f}"
        + f", {summary['structure']} structure"
        * (not summary["verdict"])
    )
    for cluster in summary["clusters"]:
        line = f"{cluster['cluster']:>4}  {cluster['share']:>4.0%}  {cluster['name']}"
        _console.print(line, markup=False)
    if summary["verdict"]:
        _console.print(f"[bold]Verdict: {summary['verdict']}.[/]")
        reading = " ".join(summary["validation"]["reading"])
        _console.print(reading, markup=False, soft_wrap=not _console.is_terminal)
    for warning in summary["warnings"]:
        _console.print(f"Warning: {warning}", markup=False, soft_wrap=not _console.is_terminal)
    _console.print(f"Each case's cluster: {folder / 'memberships.csv'}", markup=False)
    _console.print(f"Tables: {folder / 'tables.xlsx'}", markup=False)
    _console.print(f"Report: [bold]{escape(str(folder / 'report.html'))}")


def _schema(options: Namespace) -> int:
    from analysis_lib.settings.study import Study

    print(json.dumps(Study.model_json_schema(), indent=2))
    return 0


def _version(options: Namespace) -> int:
    from importlib.metadata import version

    print("typologia", version("typologia"))
    return 0


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "init": _init,
    "check": _check,
    "run": _run,
    "schema": _schema,
    "version": _version,
}
