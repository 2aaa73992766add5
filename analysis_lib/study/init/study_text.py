"""A guess, written out as a commented study."""

import re
from pathlib import Path
from textwrap import wrap

from analysis_lib.study.init.guess import Entries, Guess
from analysis_lib.study.init.yaml_text import yaml_text

_WIDTH, _COMMENT_COLUMN = 100, 30
_SEQUENCE_DISTANCES = [
    "    distances:                 # also lcs, hamming, costs of your own, and sweeps",
    "      om: {method: om, substitution: 2, indel: 1}",
    "      # rates: {method: om, substitution: trate, sweep: {indel: [0.5, 1, 2]}}",
]
_ALGORITHMS = {"table": ["ward", "ward_kmeans"], "contingency": ["ward", "ward_kmeans"]}
_ROWS_A_CLUSTER = 6


def study_text(path: Path, guess: Guess, other: Guess | None) -> str:
    """Write the study of the file at `path`, with any `other` reading of it as a comment."""
    name = re.sub(r"\W+", "_", path.name.partition(".")[0]).strip("_")[:60] or "data"
    algorithms = _ALGORITHMS.get(guess.kind, ["ward", "pam"])
    names = ["first", "second", "third"]
    lines = [
        f"# Guessed from {yaml_text(path.name)}: read it over. `typologia check` lists problems.",
        "# To use a key that starts with #, delete the # and the space after it.",
        *(
            f"# {part}"
            for line in left_out_lines(guess)
            for part in wrap(line, _WIDTH - 2, break_on_hyphens=False)
        ),
        f"title: {yaml_text(name.replace('_', ' ').capitalize())}",
        "seed: 1",
        "# figures: [svg, pdf, png]     # to have every figure in these formats",
        "datasets:",
        *_dataset(name, path, guess),
        *_lines({f"# {key}": entry for key, entry in guess.offers.items()}),
        *_SEQUENCE_DISTANCES * (guess.kind == "sequences"),
        *_lines(
            {
                "# algorithms": (algorithms, "by default, those that suit the size"),
                "# choose": ({"k": 3, "names": names}, "to keep another solution"),
                "# validation": (False, "quicker, but with no verdict"),
            }
        ),
    ]
    if other:
        lines += ["", f"# The file could also be {other.what}. To try that too, or instead:"]
        lines += [f"# {line}" for line in _dataset(f"{name}_otherwise", path, other)]
    return "\n".join(lines) + "\n"


def left_out_lines(guess: Guess) -> list[str]:
    return [f"Left out ({why}): {', '.join(names)}" for why, names in guess.left_out.items()]


def _dataset(name: str, path: Path, guess: Guess) -> list[str]:
    # Among few rows, the silhouette favours many clusters of one or two.
    most = 10 if guess.kind == "contingency" else min(max(guess.n_cases // _ROWS_A_CLUSTER, 4), 10)
    keys: Entries = {"kind": (guess.kind, ""), "path": (path.as_posix(), "")} | guess.keys
    keys["k"] = {"from": 2, "to": most}, "the numbers of clusters to try"
    return [f"  {yaml_text(name)}:", *_lines(keys)]


def _lines(entries: Entries, indent: str = "    ") -> list[str]:
    """Write each key on one line, but channels, and states with their styles, on one each."""
    lines, inner = [], indent + "  "
    for key, (value, comment) in entries.items():
        if key == "channels":
            lines += _commented(indent, f"{key}:", comment)
            for name, own in value.items():
                lines += [f"{inner}{yaml_text(name)}:", *_lines(own, inner + "  ")]
        elif key == "states" and isinstance(value, dict):
            lines += _commented(indent, f"{key}:", comment)
            styles = {state: yaml_text(style) if style else "" for state, style in value.items()}
            lines += [f"{inner}{yaml_text(state)}: {style}" for state, style in styles.items()]
        else:
            lines += _commented(indent, f"{key}: {yaml_text(value)}", comment)
    return lines


def _commented(indent: str, line: str, comment: str) -> list[str]:
    """Put a comment after its key or, where the line would be too long, above it."""
    if not comment:
        return [indent + line]
    beside = f"{indent + line + ' ':<{_COMMENT_COLUMN}} # {comment}"
    return [beside] if len(beside) < _WIDTH else [f"{indent}# ({comment})", indent + line]
