"""What Snakemake's flags ask for, by its own parser."""

from typing import NamedTuple

# With any of these options, and those that start with list_, Snakemake runs no job.
_TELLING = {
    *("dryrun", "dag", "rulegraph", "filegraph", "d3dag", "summary", "detailed_summary", "lint"),
    *("unlock", "touch", "report", "archive", "delete_all_output", "delete_temp_output"),
    *("cleanup_metadata", "print_compilation"),
}


class Request(NamedTuple):
    given: frozenset[str] = frozenset()
    """The options that have a value, from the flags or from a profile."""
    is_local: bool = True

    @property
    def runs_jobs(self) -> bool:
        given = self.given - {"report"} if "report_after_run" in self.given else self.given
        return not any(name in _TELLING or name.startswith("list_") for name in given)

    @property
    def is_talkative(self) -> bool:
        """Whether the user wants Snakemake's own words."""
        return not self.runs_jobs or bool(self.given & {"verbose", "printshellcmds"})


def request_of(flags: list[str]) -> Request:
    from snakemake.cli import parse_args

    options = parse_args(flags)[1]
    given = frozenset(name for name, value in vars(options).items() if value)
    return Request(given, options.executor in (None, "local"))


def takes_a_value(flag: str) -> bool:
    from snakemake.cli import get_argument_parser

    return not get_argument_parser().parse_args([flag, "study.yaml"]).targets
