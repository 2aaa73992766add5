"""The options of `typologia sample`."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".sav", ".dta", ".rds", ".rdata", ".parquet")


def csv_path(text: str) -> Path:
    """Refuse a name that would pass a CSV file off as another format."""
    if (path := Path(text)).suffix.lower() in _OTHER_FORMATS:
        raise ArgumentTypeError(f"the file will be CSV, so call it {path.with_suffix('.csv')}")
    return path


def number(text: str) -> float:
    """Read a number. argparse names this function where the text is none."""
    if "%" in text:
        raise ArgumentTypeError("write a share, such as 0.03 for 3 percent")
    return float(text)


def add_sample_options(sample: ArgumentParser) -> None:
    tasks = sample.add_subparsers(dest="task", title="tasks", metavar="TASK", required=True)
    size, margin, allocate, quotas, draw = (
        tasks.add_parser(name, help=text, description=f"{text.capitalize()}.", allow_abbrev=False)
        for name, text in {
            "size": "find the sample size for a margin of error",
            "margin": "find the margin of error of a sample size",
            "allocate": "share a sample among strata",
            "quotas": "make a table of quotas",
            "draw": "draw a sample from a frame, and write it with its weights",
        }.items()
    )
    size.add_argument("--margin", type=number, required=True, help="0.03 for 3 points either way")
    for each in (margin, allocate, quotas, draw):
        each.add_argument("--size", type=int, required=True, help="how many to draw")
    for each in (size, margin):
        _add_assumptions(each)
    for each in (allocate, quotas, draw):
        each.add_argument("frame", type=Path, help="a file with a row per member of the population")
    for each in (allocate, draw):
        _add_strata(each, required=each is allocate)
    quotas.add_argument("--by", nargs="+", required=True, metavar="COLUMN", help="columns to cross")
    for each in (allocate, quotas):
        each.add_argument("--counts", metavar="COLUMN", help="how many members a row stands for")
        each.add_argument(
            "--output", type=csv_path, help="write the table to this new CSV file too"
        )
    draw.add_argument(
        "--units", metavar="COLUMN", help="draw whole units, such as schools; --size counts them"
    )
    draw.add_argument("--per-unit", type=int, metavar="N", help="then draw N rows in each unit")
    draw.add_argument("--systematic", action="store_true", help="take even steps down the file")
    draw.add_argument("--seed", type=int, default=1, help="default: 1")
    draw.add_argument(
        "--output", type=csv_path, default=Path("sample.csv"), help="default: sample.csv"
    )
    for each in (allocate, quotas, draw):
        each.add_argument("--decimal", choices=".,", metavar="MARK", help=". or , if in doubt")
        each.add_argument("--encoding", help="that of the file's text, if unusual: cp1250, say")


def _add_assumptions(task: ArgumentParser) -> None:
    task.add_argument("--proportion", type=number, help="the share expected; default: 0.5")
    task.add_argument("--sd", type=float, help="for a mean: the variable's standard deviation")
    task.add_argument("--population", type=int, help="its size; default: very large")
    task.add_argument("--confidence", type=number, default=0.95, help="default: 0.95")
    task.add_argument("--design-effect", type=float, default=1.0, help="default: 1")


def _add_strata(task: ArgumentParser, required: bool) -> None:
    task.add_argument(
        "--strata",
        nargs="+",
        default=[],
        required=required,
        metavar="COLUMN",
        help="the column of strata, or several to cross",
    )
    task.add_argument(
        "--allocation",
        choices=["proportional", "equal", "neyman"],
        default="proportional",
        help="default: proportional",
    )
    task.add_argument(
        "--variable",
        metavar="COLUMN",
        help="for neyman: the numbers whose spread decides"
        + "; with --counts, their standard deviations" * required,
    )
