"""The `typologia` command. Each subcommand imports what it needs, so that help is instant."""

import argparse
import sys
from io import TextIOWrapper
from itertools import pairwise
from pathlib import Path

from analysis_lib.errors import InputError
from analysis_lib.study.command.sample_options import add_sample_options

_FIRST_STEPS = """\
from a data file to a report, then to new cases:
  typologia init data.csv
  typologia run
  typologia assign results/data/typology.json new.csv
"""
_FORMATS = ".sav, .dta, .csv, .xlsx or .parquet"
_UNWRITTEN = (
    ".xls .xlsm .xlsb .ods .rds .rda .rdata .por .sas7bdat .xpt .pq .feather .arrow .zip .gz"
)


def _table_path(text: str) -> Path:
    """Refuse a name that would pass a CSV file off as another format."""
    if (path := Path(text)).suffix.lower() in _UNWRITTEN.split():
        raise argparse.ArgumentTypeError(f"{path.suffix} cannot be written. Use {_FORMATS}")
    return path


def _channel_file(text: str) -> tuple[str, Path]:
    name, _, file = text.partition("=")
    if not (name and file):
        raise argparse.ArgumentTypeError("name the channel and its file, as in family=family.csv")
    return name, Path(file)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="typologia",
        description="Turn one YAML file into a cluster typology, with an HTML report.",
        epilog=_FIRST_STEPS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, summary: str, more: str = "") -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}. {more}"
        return commands.add_parser(name, help=summary, description=description, allow_abbrev=False)

    init = command("init", "look at a data file and write a study that runs")
    init.add_argument("data", nargs="?", type=Path, help="without one, write the example study")
    init.add_argument("--output", type=Path, default=Path("study.yaml"), help="default: study.yaml")
    init.add_argument("--encoding", help="that of the file's text, if unusual: cp1250, say")

    check = command("check", "list a study's problems, or else the work to expect")
    run = command(
        "run",
        "bring a study's results up to date",
        "Flags after the study go to Snakemake: --cores 4, -n, --profile NAME and so on.",
    )
    for each in (check, run):
        each.add_argument(
            "study", nargs="?", type=Path, help="default: study.yaml, or else config/config.yaml"
        )
    run.add_argument("--output", type=Path, default=Path("results"), help="default: results")
    add_sample_options(command("sample", "plan a sample, or draw one from a frame"))
    assign = command("assign", "label new cases with a stored typology")
    assign.add_argument("typology", type=Path, help="results/NAME/typology.json")
    assign.add_argument("new", type=Path, help="the new cases, laid out as the study's were")
    assign.add_argument(
        "--join", type=Path, metavar="FILE", help="for sequences: a second file, with their origin"
    )
    assign.add_argument("--join-id", metavar="COLUMN", help="its ids, if they have another name")
    assign.add_argument("--weights", metavar="COLUMN", help="for the shares of the clusters")
    assign.add_argument("--encoding", help="that of the file's text, if not the study's")
    assign.add_argument(
        "--channel",
        type=_channel_file,
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="for a channel that had a file of its own",
    )
    assign.add_argument(
        "--output", type=_table_path, help=f"{_FORMATS}; default: assigned.csv, without --data"
    )
    assign.add_argument(
        "--data", type=_table_path, metavar="FILE", help="a copy of the file, with its clusters"
    )
    export = command("export", "hand over the data with their clusters, or aggregates only")
    export.add_argument("results", type=Path, help="results/NAME")
    what = export.add_mutually_exclusive_group(required=True)
    what.add_argument("--data", type=_table_path, metavar="FILE", help=f"the copy: {_FORMATS}")
    what.add_argument(
        "--safe", type=Path, metavar="DIR", help="a new folder, for what may leave an enclave"
    )
    export.add_argument(
        "--min-cell", type=int, metavar="N", help="with --safe: the fewest people; default: 10"
    )
    export.add_argument(
        "--input", type=Path, metavar="FILE", help="the study's data, if they have moved"
    )
    command("schema", "print the JSON Schema of a study, for editors")
    return parser


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = _parser()
    ours = arguments[:1]
    theirs: list[str] = []
    for previous, word in pairwise(arguments):
        # The value of one of Snakemake's flags must not be taken for the study.
        if arguments[0] != "run":
            is_ours = True
        elif word.startswith("-"):
            is_ours = word.partition("=")[0] in ("--output", "-h", "--help")
        else:
            is_ours = previous == "--output" or not theirs or _is_a_study(word, previous)
        (ours if is_ours else theirs).append(word)
    options = parser.parse_args(ours)
    if options.command is None and not options.version:
        parser.print_help()
        sys.exit(2)
    options.flags = theirs
    return options


def _is_a_study(word: str, previous: str) -> bool:
    from analysis_lib.study.command.flags import takes_a_value

    is_flag = previous.startswith("-") and not previous.startswith("--output")
    return word.endswith((".yaml", ".yml")) and not (is_flag and takes_a_value(previous))


def main(arguments: list[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, TextIOWrapper):  # not every terminal can show every name
        sys.stdout.reconfigure(errors="replace")
    options = _parse(sys.argv[1:] if arguments is None else arguments)
    try:
        if options.command == "sample":
            from analysis_lib.study.command.sample_commands import sample

            return sample(options)
        if options.command == "export":
            from analysis_lib.study.command.export import export

            return export(options)
        if options.command == "assign":
            from analysis_lib.study.command.assign import assign

            return assign(options)
        from analysis_lib.study.command.commands import COMMANDS

        return COMMANDS["version" if options.version else options.command](options)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except BrokenPipeError:  # whatever read the output, such as `head`, has seen enough
        return 1
    except OSError as error:
        print(f"{error.filename or 'A file'}: {error.strerror}.", file=sys.stderr)
        return 1
    except MemoryError:
        print("The memory ran out. Close other programs, or read less data.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        return 130
