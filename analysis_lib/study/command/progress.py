"""Snakemake's events, told in the study's own terms."""

import logging
import re
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

from analysis_lib.compute.threads import PROGRESS
from analysis_lib.study.execution.workflow import recipe_of
from analysis_lib.study.planning.plan import Plan

_SECONDS_BETWEEN_LINES = 20  # where the output is a file, which shows no bar
_COMMAND = re.compile(r"(?s)sbatch call:.*")  # it fills a screen; --verbose shows it


class _Job(NamedTuple):
    title: str
    log: Path
    start: float

    def last_words(self) -> str:
        try:
            return self.log.read_text(encoding="utf-8").splitlines()[-1]
        except (OSError, IndexError):
            return ""

    def status(self) -> str:
        if not self.log.exists():
            return f"{self.title} (waiting to start)"
        words = self.last_words()
        return f"{self.title} ({words})" if words.startswith(PROGRESS) else self.title


class JobDisplay(logging.Filter):
    """Takes the place of Snakemake's log: a line per finished job, a bar, and any failure."""

    def __init__(self, plan: Plan, output: Path, console: Console) -> None:
        super().__init__()
        self.plan, self.output, self.console = plan, output, console
        self.running: dict[int, _Job] = {}
        self.has_failure = False
        self.other_errors: list[str] = []
        self.is_over = threading.Event()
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
                threading.Thread(target=self._follow, daemon=True).start()
            case "job_info" if record.rule_name != "all":
                recipe = recipe_of(self.plan, record.rule_name, record.wildcards)
                title, log = self.plan.jobs[recipe]["title"], self.output / record.log[0]
                self.running[record.jobid] = _Job(title, log, time.monotonic())
            case "job_finished" if job := self.running.pop(record.job_id, None):
                seconds = time.monotonic() - job.start
                self.console.print(f"[green]done[/]  {escape(job.title)} [dim]{seconds:.1f} s")
                self.bar.advance(self.task)
            case "job_error" if job := self.running.pop(record.jobid, None):
                self._show_failure(job, record.rule_msg)
            case _ if record.levelno >= logging.ERROR:
                self.other_errors.append(record.getMessage())
        return False

    def close(self) -> None:
        self.is_over.set()
        self.bar.stop()
        for message in () if self.has_failure else self.other_errors:
            self.console.print(message, markup=False, style="red")

    def _follow(self) -> None:
        while not self.is_over.wait(0.2 if self.console.is_terminal else _SECONDS_BETWEEN_LINES):
            status = escape("; ".join(job.status() for job in list(self.running.values())))
            self.bar.update(self.task, description=status)
            if status and not self.console.is_terminal:
                self.console.print(f"busy  {status}")

    def _show_failure(self, job: _Job, message: str | None) -> None:
        """Give the job's own last words or, if it had none, those of its scheduler."""
        self.has_failure = True
        cause = job.last_words()
        if not cause or cause.startswith(PROGRESS):
            stopped = "The job was stopped from outside, or found no room to write."
            cause = _COMMAND.sub("", message or "").strip() or stopped
        self.console.print(f"[red]failed[/]  {escape(f'{job.title}: {cause}')}")
        if job.last_words():
            self.console.print(f"        Its log is {job.log}", markup=False)
