"""Errors in what users give us: each says where, what was found and how to mend it."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, TypeVar

Entry = TypeVar("Entry")


class InputError(ValueError):
    """Bad data or settings. `key` names the setting to mend, where one is to blame."""

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


def listing(items: Iterable[object], most: int = 8, quote: bool = True) -> str:
    """Spell out the first few items, and count the rest."""
    words = [f'"{item}"' if quote else str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def closest(word: object, known: Iterable[str]) -> str | None:
    """Return the known word that was probably meant, if there is one."""
    by_lower_case = {str(name).lower(): name for name in known}
    close = get_close_matches(str(word).lower(), by_lower_case, n=1, cutoff=0.7)
    return by_lower_case[close[0]] if close else None


def suggestion(word: object, known: Iterable[str]) -> str:
    """Offer the known word that was probably meant, or else all of them."""
    known = list(known)
    if meant := closest(word, known):
        return f'Did you mean "{meant}"?'
    return f"The choices are {listing(known, most=20)}." if known else "There is none to choose."


def look_up(registry: Mapping[str, Entry], name: str, key: str) -> Entry:
    """Return the entry that the setting `key` names."""
    if name not in registry:
        raise InputError(f'There is no {key} "{name}". {suggestion(name, registry)}', key)
    return registry[name]


def options_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Return a method's options, which are its keyword-only parameters."""
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each for each in parameters if each.kind is each.KEYWORD_ONLY}


def check_options(name: str, function: Callable[..., Any], options: Iterable[str]) -> None:
    """Refuse an option that the method `name` does not have."""
    known = options_of(function)
    for option in options:
        if option not in known:
            raise InputError(
                f'{name} has no option "{option}". {suggestion(option, known)}', option
            )


def wrong_kind(key: str, given: object, wanted: str) -> InputError:
    """Say that an argument is the wrong kind of thing, and what to give instead."""
    is_plain = given is None or isinstance(given, str | Real)
    found = repr(given) if is_plain else f"of type {type(given).__name__}"
    return InputError(f"`{key}` is {found}, but must be {wanted}.", key)


def ks_of(k: Any) -> list[int]:
    """List the numbers of clusters that were asked for, as one number or as several."""
    ks = list(k) if isinstance(k, Iterable) else [k]
    if not all(isinstance(each, Integral) for each in ks):
        raise wrong_kind("k", k, "a whole number, or a list of them")
    return [int(each) for each in ks]


def check_counts(least: int = 1, /, **counts: Any) -> None:
    """Refuse an option that is not a whole number from `least`."""
    for key, count in counts.items():
        if not isinstance(count, Integral) or int(count) < least:
            raise InputError(f"{key} is {count!r}. Make it a whole number, {least} or more.", key)
