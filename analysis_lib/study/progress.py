"""Snakemake's events, told in the study's own terms."""

import logging
import time
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

from analysis_lib.study.plan import Plan


class JobDisplay(logging.Filter):
    """Takes the place of Snakemake's log: a line per finished job, a bar, and any failure."""

    def __init__(self, plan: Plan, output: Path, console: Console) -> None:
        super().__init__()
        self.plan, self.output, self.console = plan, output, console
        self.running: dict[int, tuple[str, float]] = {}
        self.failed: set[int] = set()
        self.other_errors: list[str] = []
        columns = SpinnerColumn(), BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn()
        self.bar = Progress(
            *columns,
            "{task.description}",
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self.task = self.bar.add_task("", total=None)

    def filter(self, record: Any) -> bool:
        match str(getattr(record, "event", "")):
            case "run_info":
                self.bar.update(self.task, total=record.stats["total"] - 1)  # less the rule `all`
                self.bar.start()
            case "job_info" if record.rule_name != "all":
                title = self.plan.job(record.rule_name, record.wildcards)["title"]
                self.running[record.jobid] = title, time.monotonic()
            case "job_finished" if record.job_id in self.running:
                title, start = self.running.pop(record.job_id)
                seconds = time.monotonic() - start
                self.console.print(f"[green]done[/]  {escape(title)} [dim]{seconds:.1f} s")
                self.bar.advance(self.task)
            case "job_error" if record.jobid in self.running:
                self._show_failure(self.running.pop(record.jobid)[0], self.output / record.log[0])
                self.failed.add(record.jobid)
            case _ if record.levelno >= logging.ERROR:
                self.other_errors.append(record.getMessage())
        titles = "; ".join(title for title, _ in self.running.values())
        self.bar.update(self.task, description=escape(titles))
        return False

    def close(self) -> None:
        self.bar.stop()
        for message in self.other_errors if not self.failed else ():
            self.console.print(message, markup=False, style="red")

    def _show_failure(self, title: str, log: Path) -> None:
        log = Path(str(log).removesuffix(" (check log file(s) for error details)"))
        lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
        cause = lines[-1] if lines else "The job was stopped from outside, perhaps for its memory."
        self.console.print(f"[red]failed[/]  {escape(f'{title}: {cause}')}")
        self.console.print(f"        Its log is {log}", markup=False)
