"""Cells as text: how states and categories are spelt, matched and ordered."""

import hashlib
import re
from collections.abc import Iterable
from string import ascii_letters
from unicodedata import category, normalize

BLANKS = frozenset(
    {
        *("", "NA", "<NA>", "NaN", "NAN", "nan", "NaT"),  # R, pandas and NumPy
        *(".", "._", *(f".{letter}" for letter in ascii_letters)),  # SPSS, SAS and Stata
        *("NULL", "null", "(null)", "\\N"),  # databases
        *("N/A", "n/a", "#NULL!", "#N/A", "#NV", "#N/D", "#N/B"),  # spreadsheets
    }
)
"""How programs write an empty cell."""
_QUOTES = "'\"\u2018-\u201f"
_STRAY_MARKS = re.compile(
    rf"^[{_QUOTES}]+|[\s.,;:\u3001\u3002{_QUOTES}]+$"
    rf"|(?<=[^\W\d])[\s_.\u2010-\u2015{_QUOTES}-]+(?=[^\W_])"
)
_WHOLE_NUMBER = re.compile(r"([+-]?\d+)[.,]0+")


def as_label(value: object) -> str:
    """Spell a cell as a label: without padding, and with 1.0 the same as 1."""
    text = normalize("NFC", str(value).strip())
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def natural_order(labels: Iterable[str]) -> list[str]:
    """Sort labels as people do: 2 before 10, and without regard to case."""

    def key(label: str) -> tuple[object, ...]:
        if re.fullmatch(r"[+-]?\d+(\.\d+)?", label):
            return 0, float(label), label
        parts = re.split(r"(\d+)", label.casefold())
        return 1, [float(part) if place % 2 else part for place, part in enumerate(parts)], label

    return sorted(labels, key=key)


def in_one_case(labels: list[str]) -> list[str]:
    """Spell red, Red and RED alike. Case still tells codes apart: a and A, or AaBb and aabb."""
    alike: dict[str, set[str]] = {}
    for label in labels:
        if len(label) > 2 and label.lower() != label.upper():
            alike.setdefault(folded(label), set()).add(label)
    meant = {
        label: max(group, key=lambda x: (x.isascii(), x))
        for group in alike.values()
        if len(group) > 1 and all(x in (x.lower(), x.upper(), x.capitalize()) for x in group)
        for label in group
    }
    return [meant.get(label, label) for label in labels]


def find_label(label: str, known: Iterable[str]) -> str | None:
    """Return the known label that is meant: the same one, or the only one alike but for case."""
    known = list(known)
    if label in known:
        return label
    wanted = folded(label)
    alike = [each for each in known if folded(each) == wanted]
    return alike[0] if len(alike) == 1 else None


def file_name(name: str) -> str:
    """Return a name that is safe on any file system, and differs where the names do."""
    safe = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:40]
    return safe if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def folded(label: str) -> str:
    """Spell a label without what does not tell it from others: case and spacing."""
    return " ".join(normalize("NFKC", label).casefold().split())


def near_twins(labels: Iterable[str]) -> list[list[str]]:
    """Group the labels that differ only by punctuation, spaces, accents or the width of letters.

    Signs that carry a meaning, as in A+, <5 or 1.5, tell labels apart. So does case alone, which
    `in_one_case` deals with.
    """
    alike: dict[str, list[str]] = {}
    for label in labels:
        letters = (x for x in normalize("NFKD", folded(label)) if not _is_ornament(x))
        alike.setdefault(_STRAY_MARKS.sub("", "".join(letters)), []).append(label)
    return [group for group in alike.values() if len({x.casefold() for x in group}) > 1]


def _is_ornament(character: str) -> bool:
    """Whether a character is invisible, or an accent of the Latin, Greek or Cyrillic scripts."""
    return category(character) == "Cf" or "\u0300" <= character <= "\u036f"
