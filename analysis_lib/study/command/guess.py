"""What a data file seems to hold. Every guess is written into the study, for the user to read."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from analysis_lib.data.files.margins import column_of_totals
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.text import BLANKS, as_label, natural_order
from analysis_lib.errors import InputError, listing
from analysis_lib.study.command.column_heuristics import (
    BARE_WEIGHT,
    Values,
    are_counts,
    is_numeric,
    is_usable,
    likely_weights,
    persists,
    run_of_states,
)
from analysis_lib.study.command.yaml_text import yaml_text

_ID = re.compile(r"(?i)|id.*|.*[_. ]id|pid|name|nom|code|case|label|unnamed: 0")
_WEIGHT = re.compile(
    r"(?i)(p|(sampl(e|ing)|survey|design|final)[_. ]?)?weights?|poids|gewicht|peso|wgt|pw"
)
_HEIGHT = re.compile(r"(?i)height|taille|größe|altura")
_CLERICAL = re.compile(
    r"(?i)(.*[_. ])?(id|zip|postcode)|fpc\d?|psu|strat(a|um)|(stratum|unit)_size|interviewer"
)
_DESCRIPTIVE = re.compile(
    r"(?i)sexe?|gender|[aâ]ge([_. ]?(group|class|band))?|spc|csp|pcs|occupation|education|r[eé]gion"
    r"|country|rank|rang|points|total|cluster|segment"
)
_PERSON = re.compile(r"(?i)name|nom|^id|id$|person|patient|respondent|student|employee|client")
_USUAL_CODES = {"-9", "-99", "-999", "-9999", "98", "99", "998", "999", "9999"}
_KINDS = {
    "sequences": "sequences of states",
    "table": "a table of cases",
    "contingency": "a table of counts",
    "distances": "a matrix of distances",
}
_MOST_NAMED_ROWS = 60
_MOST_CODES = 7
_MOST_LEVELS = 12
_MOST_COVARIATES = 12


@dataclass
class Guess:
    """A kind of dataset, and for each key its value and a comment."""

    kind: str
    keys: dict[str, tuple[Any, str]] = field(default_factory=dict)
    offers: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """Keys that are too uncertain to set, and are written as comments."""
    doubt: str = ""
    """What else the file could be."""
    remarks: list[str] = field(default_factory=list)
    """The guesses in a few lines, for the terminal."""

    def tell(self, role: str, names: list[str]) -> None:
        if names:
            self.remarks.append(f"  {role}: {listing(names, 10, quote=False)}")


def guess_dataset(sheet: Sheet) -> Guess:
    """Find the id, the weights, and the columns to cluster."""
    header = list(sheet.cells.columns)
    values = {
        column: {as_label(cell) for cell in sheet.text(column, "path").unique()} - BLANKS
        for column in header
    }
    guess = Guess("table")
    unique = [column for column in header if len(values[column]) == len(sheet)]
    ids = [x for x in unique if _ID.fullmatch(x) or (x == header[0] and not is_numeric(sheet, x))]
    are_names = bool(ids) and not is_numeric(sheet, ids[0])
    if ids and ids[0]:  # a column may have no name
        guess.keys["id"] = ids[0], ""
    weights = [x for x in header if _WEIGHT.fullmatch(x) and is_numeric(sheet, x)]
    if any(map(_HEIGHT.search, header)):  # a bare "weight" is then that of a body
        weights = [x for x in weights if not BARE_WEIGHT.fullmatch(x)]
    rest = [column for column in header if column not in (*ids[:1], *weights[:1])]
    is_square = len(rest) == len(sheet)
    is_matrix = is_square and all(values[x] & {"0"} and is_numeric(sheet, x) for x in rest)
    likely = [] if weights or is_matrix else likely_weights(sheet, rest)
    rest = [column for column in rest if column and column not in likely]
    run = run_of_states(rest, values)
    if is_matrix:
        guess.kind = "distances"
    elif run and persists(sheet, run):
        _add_sequences(guess, sheet, run, rest, values)
    elif are_names and not weights and are_counts(sheet, rest):
        _add_counts(guess, sheet, rest)
    else:
        guess.doubt = "or sequences, if the columns are dates" * bool(run)
        _add_columns(guess, sheet, rest, values)
    guess.remarks.insert(
        0, f"{sheet.name} seems to hold {_KINDS[guess.kind]}: {len(sheet):,} rows."
    )
    if weights:
        guess.keys["weights"] = weights[0], "sampling weights; for counts, weight_type: frequency"
        guess.tell("Weights", weights[:1])
    elif likely:
        others = "".join(f", or {column}" for column in likely[1:3])
        guess.offers["weights"] = likely[0], f"if these are sampling weights{others}"
        guess.tell("Perhaps weights, but not used", likely)
    if guess.kind == "contingency" and not _PERSON.search(ids[0]):
        guess.keys["show_ids"] = True, "the report names the rows; make it false for people"
    elif guess.kind in ("contingency", "distances") or (
        are_names and not run and len(sheet) <= _MOST_NAMED_ROWS
    ):
        guess.keys["show_ids"] = False, "true names the rows in the report, for all who read it"
        guess.remarks.append("  The report will number the rows; show_ids: true names them.")
    return guess


def _add_sequences(
    guess: Guess, sheet: Sheet, run: list[str], rest: list[str], values: Values
) -> None:
    guess.kind = "sequences"
    guess.keys["columns"] = {"from": run[0], "to": run[-1]}, f"{len(run)} positions"
    states = natural_order(set().union(*(values[column] for column in run)))
    if all(state.isdigit() for state in states):
        guess.keys["states"] = dict.fromkeys(states), "after each colon, write the state's label"
    else:
        example = yaml_text({states[0]: "its label"})[:-1]
        guess.keys["states"] = states, f"to name them: {example}, ...}}"
    guess.offers["time_label"] = "Age", "the title of the time axis in figures"
    covariates = [x for x in rest if x not in run and _could_be_covariate(sheet, x, values[x])]
    if covariates := covariates[:_MOST_COVARIATES]:
        guess.keys["covariates"] = covariates, "to set against the clusters"
    guess.remarks.append(f"  Positions: {len(run)}, from {run[0]} to {run[-1]}")
    guess.tell("States", states)
    guess.tell("Covariates", covariates)
    guess.tell("Left out", [x for x in rest if x not in (*run, *covariates)])


def _could_be_covariate(sheet: Sheet, column: str, values: set[str]) -> bool:
    """Take a few categories, or numbers such as a year of birth, but nothing like an id."""
    if len(values) <= _MOST_LEVELS:
        return len(values) > 1
    is_clerical = _ID.fullmatch(column) or _CLERICAL.fullmatch(column)
    return not is_clerical and is_numeric(sheet, column) and is_usable(sheet, column)


def _add_counts(guess: Guess, sheet: Sheet, rest: list[str]) -> None:
    guess.kind, guess.doubt = "contingency", "or table, if the numbers are not counts"
    total = column_of_totals(pd.DataFrame({x: sheet.numbers(x, "path") for x in rest}))
    counted = [column for column in rest if column != total]
    guess.keys["columns"] = _span(sheet, counted), f"{len(counted)} columns of counts"
    guess.offers["factorial"] = {"axes": 3, "normalisation": "principal"}, "FactoMineR's scale"
    guess.tell("Counts", counted)
    guess.tell("Left out, as their total", [total] if total else [])


def _add_columns(guess: Guess, sheet: Sheet, rest: list[str], values: Values) -> None:
    """Analyse all but identifiers and dates. Background, results and odd types only describe."""
    usable = [
        x for x in rest if len(values[x]) > 1 and not _CLERICAL.fullmatch(x) and is_usable(sheet, x)
    ]
    if not usable:
        raise InputError(
            f"{sheet.name} has only identifiers, dates and constant columns. "
            "Run `typologia init` without a file for an example to adapt."
        )
    numbers = [column for column in usable if sheet.holds_numbers(column, "path")]
    passive = [column for column in usable if _DESCRIPTIVE.fullmatch(column)]
    if 2 * len(passive) > len(usable) - len(passive):  # these are then the subject
        passive = []
    others = [column for column in usable if column not in passive]
    fewer = min(
        [x for x in others if x in numbers], [x for x in others if x not in numbers], key=len
    )
    passive = [x for x in usable if x in passive or (x in fewer and 5 * len(fewer) <= len(others))]
    active = [column for column in usable if column not in passive]
    guess.keys["columns"] = _span(sheet, active), "keep those on which the clusters should differ"
    entries = guess.keys if passive else guess.offers
    entries["supplementary"] = passive or active[-1:], "these describe the clusters, but build none"
    guess.tell("To build the clusters", active)
    guess.tell("Supplementary", passive)
    guess.tell("Left out", [column for column in rest if column not in usable])
    few = [x for x in numbers if len(values[x]) <= min(_MOST_CODES, len(sheet) / 3)]
    if coded := [x for x in few if all(value.isdigit() for value in values[x])]:
        guess.offers["categorical"] = coded, "if these numbers are codes of answers"
    _add_missing_codes(guess, sheet, usable, values)
    types = {column in numbers for column in active}
    method = "FAMD" if len(types) > 1 else "PCA" if True in types else "MCA"
    options = {"axes": 5} | ({"rotation": "varimax"} if method == "PCA" else {})
    guess.offers["factorial"] = options, f"to set the {method} yourself"


def _add_missing_codes(guess: Guess, sheet: Sheet, columns: list[str], values: Values) -> None:
    """Find codes such as 99 that lie far beyond the other values, wherever they occur."""
    verdicts: dict[str, list[bool]] = {}
    for column in columns:
        if (own := values[column] & _USUAL_CODES) and is_numeric(sheet, column):
            real = sheet.numbers(column, "path", own)
            low, high = real.min(), real.max()
            for code in own:
                gap = max(float(code) - high, low - float(code))
                is_apart = gap > 2 * (high - low) or float(code) < 0 <= low
                verdicts.setdefault(code, []).append(is_apart)
    if sure := sorted(code for code, each in verdicts.items() if all(each)):
        comment = "these lie far from all other values; rows: drop leaves their rows out"
        guess.keys["missing"] = {"codes": list(map(int, sure))}, comment
        guess.tell("Taken for no answer", sure)
    else:
        guess.offers["missing"] = {"codes": [-99], "rows": "drop"}, "by default, all rows are kept"
    guess.tell("Perhaps no answer", [x for x, each in verdicts.items() if any(each) > all(each)])


def _span(sheet: Sheet, columns: list[str]) -> Any:
    """Name columns by their ends, if there are no others between them."""
    header = list(sheet.cells.columns)
    first, last = header.index(columns[0]), header.index(columns[-1])
    is_span = len(columns) > 3 and last - first == len(columns) - 1
    return {"from": columns[0], "to": columns[-1]} if is_span else columns
