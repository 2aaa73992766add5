"""What Snakemake's flags ask for, by its own parser."""

from typing import NamedTuple

# With any of these options, and those that start with list_, Snakemake runs no job.
_TELLING = {
    *("dryrun", "dag", "rulegraph", "filegraph", "d3dag", "summary", "detailed_summary", "lint"),
    *("unlock", "touch", "report", "archive", "delete_all_output", "delete_temp_output"),
    *("cleanup_metadata", "print_compilation"),
}


class Request(NamedTuple):
    runs_jobs: bool
    is_talkative: bool
    """Whether the user wants Snakemake's own words."""


def request_of(flags: list[str]) -> Request:
    from snakemake.cli import get_argument_parser

    if not flags:
        return Request(runs_jobs=True, is_talkative=False)
    given = {name for name, x in vars(get_argument_parser().parse_args(flags)).items() if x}
    tells = any(name in _TELLING or name.startswith("list_") for name in given)
    return Request(not tells, tells or bool(given & {"verbose", "printshellcmds"}))
