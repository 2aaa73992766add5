"""Guesses of tables: of cases, of counts, or of distances."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from analysis_lib.data.files.margins import column_of_totals
from analysis_lib.data.files.numbers import is_number
from analysis_lib.study.init.columns import Column, id_among, names_of, span_of, words_of
from analysis_lib.study.init.guess import Guess

_BACKGROUND = re.compile(
    r"sexe?|gender|geschlecht|[aâ]ge( ?(group|class|band))?|spc|csp|pcs|occupation|r[eé]gion"
    r"|(level of )?education( level)?|marital status|year of birth|country|rank|rang|points|total"
    r"|classement|cluster|segment"
)
_PERSON = re.compile(r".*(name|nom|person|patient|respondent|student|employee|client|id)|id.*")
_NO_ANSWER = re.compile(
    r"don ?t know|do not know|dk|refus(ed|al)|no answer|not applicable|prefer not to (say|answer)"
)
_SCALE_WORDS = {"never", "always", "poor", "excellent", "low", "high", "very", "strongly"}
_NAMED_ROWS = "true names the rows in the report, for all who read it"
_FEWEST_CASES, _MOST_NAMED_ROWS = 10, 60
_MOST_CODES = 7
_FEWEST_ITEMS, _FEWEST_STEPS = 3, 4
_MOST_STRAY_WORDS = 3


def as_matrix(columns: list[Column]) -> Guess | None:
    """Look for as many columns of numbers as there are rows, with nothing on the diagonal."""
    size, guess = len(columns[0].sheet), Guess("distances", "a matrix of distances")
    if len(columns) < size:
        return None
    first = columns[0]
    names = first if len(columns) > size and first.is_unique else id_among(columns)
    rest = guess.add_id(names, columns)
    square = [column for column in rest if names and column.name in names.values]
    if len(square) != size:
        square = [column for column in rest if column.numbers is not None or not column.values]
        square = square[-size:] if len(square) == size else []
    diagonal = [column.cells.iloc[place] for place, column in enumerate(square)]
    is_named = bool(names) and set(names_of(square)) == getattr(names, "values", None)
    if not square or not (is_named or all(not cell.strip("0.,") for cell in diagonal)):
        return None
    if is_named and not all(x.values & {"0"} or (x.cells == "").any() for x in square):
        return None
    guess.n_cases = size
    if len(square) < len(rest):
        guess.keys["columns"] = span_of(square), ""
    guess.add_covariates([column for column in rest if column not in square])
    _hide_ids(guess)
    return guess


def as_counts(columns: list[Column]) -> Guess | None:
    """Tell counts from measurements, whose units lie far apart, and from marks on one scale."""
    guess, names = Guess("contingency", "a table of counts"), id_among(columns)
    rest = guess.add_id(names, columns)
    if not names or (names.numbers is not None and names.sheet.id_column != names.name):
        return None
    if len(rest) < 2 or any(column.numbers is None for column in rest):
        return None
    counts = pd.DataFrame({column.name: column.numbers for column in rest}).fillna(0)
    cells, totals = counts.to_numpy(), counts.sum()
    if cells.min() < 0 or not np.isfinite(cells).all() or (cells % 1).any() or not cells.any():
        return None
    spread = totals.max() / totals[totals > 0].min()
    is_crossed = len(counts) < _FEWEST_CASES and not names.name  # as R prints a table
    is_uneven = cells.max() > 20 and spread < 1000 and (spread >= 3 or cells.max() > 100)
    guess.is_likely, guess.is_doubtful = is_crossed or (is_uneven and names.numbers is None), True
    total = column_of_totals(counts)
    for column in [column for column in rest if column.name == total]:
        guess.leave_out(column, "the total of the others")
        rest.remove(column)
    guess.keys["columns"] = span_of(rest), f"{len(rest)} columns of counts"
    guess.offers["factorial"] = {"axes": 3, "normalisation": "principal"}, "FactoMineR's scale"
    guess.tell("Counts", names_of(rest))
    guess.n_cases = len(counts)
    if names.is_called(_PERSON):
        _hide_ids(guess)
    else:
        guess.keys["show_ids"] = True, "the report names the rows; make it false for people"
    return guess


def _hide_ids(guess: Guess) -> None:
    guess.keys["show_ids"] = False, _NAMED_ROWS
    guess.remarks.append("  The report will number the rows; show_ids: true names them.")


def as_table(columns: list[Column]) -> Guess | None:
    """Analyse all but identifiers and dates. Background, results and odd types only describe."""
    sheet, names = columns[0].sheet, id_among(columns)
    guess = Guess("table", "a table of cases", n_cases=len(sheet))
    rest = guess.add_weights(guess.add_id(names, columns))
    stray = _stray_words(rest)
    usable = [column for column in rest if not column.obstacle or column in stray]
    for column in rest:
        if column not in usable:
            guess.leave_out(column, column.obstacle)
    if not usable:
        return None
    scales, unsure = _batteries(usable)
    numbers = [x for x in usable if x.numbers is not None or x in stray or x in scales]
    passive = [column for column in usable if column.is_called(_BACKGROUND)]
    if 2 * len(passive) > len(usable) - len(passive) and not scales:  # these are then the subject
        passive = []
    others = [column for column in usable if column not in passive]
    fewer = min(
        [x for x in others if x in numbers], [x for x in others if x not in numbers], key=len
    )
    passive = [x for x in usable if x in passive or (x in fewer and 5 * len(fewer) <= len(others))]
    active = [column for column in usable if column not in passive]
    guess.keys["columns"] = span_of(active), "keep those on which the clusters should differ"
    entries = guess.keys if passive else guess.offers
    entries["supplementary"] = (
        names_of(passive or active[-1:]),
        "these describe the clusters, but build none",
    )
    guess.tell("To build the clusters", names_of(active))
    guess.tell("Supplementary", names_of(passive))
    if scales:
        guess.keys["numeric"] = (
            span_of(scales),
            "scales, read as their codes; or remove for categories",
        )
        guess.tell("Scales, read as numbers", names_of(scales))
    elif unsure:
        guess.offers["numeric"] = span_of(unsure), "if these answers are the steps of a scale"
    few = [x for x in numbers if len(x.values) <= min(_MOST_CODES, len(sheet) / 3)]
    if coded := [x for x in few if all(value.isdigit() for value in x.values) and x not in scales]:
        guess.offers["categorical"] = names_of(coded), "if these numbers are codes of answers"
    words = {word for column in scales for word in column.values if _is_no_answer(word)}
    _add_missing_codes(guess, usable, words.union(*stray.values()))
    types = {column in numbers for column in active}
    method = "FAMD" if len(types) > 1 else "PCA" if True in types else "MCA"
    options = {"axes": min(5, len(active))} | ({"rotation": "varimax"} if method == "PCA" else {})
    guess.offers["factorial"] = options, f"to set the {method} yourself"
    if names and names.numbers is None and len(sheet) <= _MOST_NAMED_ROWS:
        _hide_ids(guess)
    return guess


def _is_no_answer(label: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(words_of(label)))


def _batteries(columns: list[Column]) -> tuple[list[Column], list[Column]]:
    """Return the columns that share their labelled answers: those that are scales, and the rest.

    The steps of a scale repeat a word, as "agree" and "strongly agree" do, or have a telling one.
    """
    alike: dict[tuple[str, ...], list[Column]] = {}
    for column in columns:
        steps = tuple(x for x in column.variable.answers.values() if not _is_no_answer(x))
        is_coded = column.variable.type == "ordered" or all(map(is_number, column.variable.values))
        if column.numbers is None and len(steps) >= _FEWEST_STEPS and is_coded:
            alike.setdefault(steps, []).append(column)
    scales, unsure = set[Column](), set[Column]()
    for steps, items in alike.items():
        words = Counter(word for step in steps for word in set(words_of(step).split()))
        is_scale = items[0].variable.type == "ordered" or _SCALE_WORDS & set(words)
        if len(items) >= _FEWEST_ITEMS:
            (scales if is_scale or max(words.values(), default=0) > 1 else unsure).update(items)
    return [x for x in columns if x in scales], [x for x in columns if x in unsure]


def _stray_words(columns: list[Column]) -> dict[Column, set[str]]:
    """Find the few words, such as "refused", among numbers, unless they are answers elsewhere."""
    mixed = [column for column in columns if column.obstacle == "text among numbers"]
    answers = {x for column in columns if not column.obstacle for x in column.values}
    found = {column: {x for x in column.values if not is_number(x)} for column in mixed}
    return {
        column: words
        for column, words in found.items()
        if 0 < len(words) <= _MOST_STRAY_WORDS and all(map(_is_no_answer, words & answers))
    }


def _add_missing_codes(guess: Guess, columns: list[Column], words: set[str]) -> None:
    """Find codes such as 99 that lie far beyond the other values, wherever they occur."""
    verdicts: dict[str, list[bool]] = {}
    for column in columns:
        for code, is_apart in sorted(column.no_answers.items()):
            verdicts.setdefault(code, []).append(is_apart)
    sure = sorted(code for code, each in verdicts.items() if all(each))
    if sure or words:
        comment = "these seem to stand for no answer; rows: drop leaves their rows out"
        guess.keys["missing"] = {"codes": [*map(int, sure), *sorted(words)]}, comment
        guess.tell("Taken for no answer", [*sure, *sorted(words)])
    else:
        guess.offers["missing"] = {"codes": [-99], "rows": "drop"}, "by default, all rows are kept"
    guess.tell("Perhaps no answer", [x for x, each in verdicts.items() if any(each) > all(each)])
