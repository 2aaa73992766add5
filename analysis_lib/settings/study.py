"""The model of a whole config, and the reading of one with all its problems."""

import re
from functools import reduce
from operator import getitem
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationError

from analysis_lib.errors import suggestion
from analysis_lib.settings.base import Model, OneOrMore
from analysis_lib.settings.problems import Place, Problems
from analysis_lib.settings.sequences import SequencesSettings
from analysis_lib.settings.tables import ContingencySettings, DistancesSettings, TableSettings

AnyDataset = Annotated[
    SequencesSettings | TableSettings | ContingencySettings | DistancesSettings,
    Field(discriminator="kind"),
]
_TAKEN = ("index.html", "set-aside")  # in the folder of results


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w .-]{0,78}\w)?", name) or name.lower() in _TAKEN:
        raise ValueError(
            "A dataset's name becomes that of its folder. Use letters, digits, spaces, - and _."
        )
    return name


class Limits(Model):
    """Limits on the work of one job. They change no result."""

    memory_gb: float | None = Field(default=None, gt=0)
    """The most memory that a job may take; by default 90% of this machine's, and no limit on a
    computing cluster."""
    split_above: int = Field(default=20_000, ge=128)
    """Above this many distinct cases, matrices and CLARA's samples are split into several jobs."""


class Study(Model):
    """A Typologia study."""

    title: str = "Typology"
    """The heading of the reports."""
    folder: str = "."
    """Where the paths of the data start, seen from this file."""
    seed: int = Field(1, ge=0)
    """The source of every random draw."""
    figures: Annotated[list[Literal["svg", "pdf", "png"]], OneOrMore] = ["svg"]  # noqa: RUF012
    """The formats of the files in figures/. SVG is always written; PNG has 300 dots per inch."""
    limits: Limits = Field(default_factory=Limits)
    """The memory that a job may take, and the size above which work is split."""
    datasets: dict[Annotated[str, AfterValidator(_folder_name)], AnyDataset] = Field(min_length=1)
    """The datasets, each under the name that its folder of results takes."""


def parse_study(content: Any, problems: Problems) -> Study | None:
    """Read a config. Faulty keys are noted and set aside, so that the data can still be checked."""
    if not isinstance(content, dict):
        problems.add(
            (), "A config is a mapping with the key datasets. `typologia init` writes one."
        )
        return None
    is_first_attempt = True
    while True:
        try:
            return Study.model_validate(content, context=problems)
        except ValidationError as error:
            faults = _faults(error, content)
        for place, message in faults.items() if is_first_attempt else ():
            problems.add(place, message)
        is_first_attempt = False
        doomed = {_smallest_whole(place, content) for place in faults}
        if () in doomed:
            return None
        for place in sorted(doomed, key=len, reverse=True):
            del reduce(getitem, place[:-1], content)[place[-1]]


def _faults(error: ValidationError, content: Any) -> dict[Place, str]:
    """Word one message per place, from the alternative that understood the most of it."""
    by_place: dict[Place, list[Any]] = {}
    for detail in error.errors():
        by_place.setdefault(_place(detail, content), []).append(detail)
    shallow = {place[:depth] for place in by_place for depth in range(len(place))}
    return {
        place: _message(details)
        for place, details in by_place.items()
        if place not in shallow or details[0]["type"] == "value_error"
    }


def _place(detail: Any, content: Any) -> Place:
    """Follow an error's location through the config, skipping the names of alternatives."""
    place: list[str | int] = []
    for key in detail["loc"]:
        if isinstance(content, dict) and key in (content.get("kind"), content.get("method")):
            content = {name: value for name, value in content.items() if value != key}
        elif (isinstance(content, dict) and key in content) or (
            isinstance(content, list) and isinstance(key, int)
        ):
            place.append(key)
            content = content[key]
    if detail["type"] == "missing":
        place.append(detail["loc"][-1])
    elif detail["type"].startswith("union_tag") and isinstance(content, dict):
        place.append(detail["ctx"]["discriminator"].strip("'"))
    return tuple(place)


def _message(details: list[Any]) -> str:
    specific = [each for each in details if not each["type"].endswith(("_type", "_parsing"))]
    first = (specific or details)[0]
    context = first.get("ctx", {})
    match first["type"]:
        case "missing" | "union_tag_not_found":
            return "This key is needed. Add it."
        case "value_error":
            return str(context["error"])
        case "too_short":
            return "This is empty. Give at least one entry."
        case "union_tag_invalid":
            key, known = context["discriminator"].strip("'"), _quoted(context["expected_tags"])
            return f'There is no {key} "{context["tag"]}". {suggestion(context["tag"], known)}'
        case "literal_error" if known := _quoted(context["expected"]):
            return f'"{first["input"]}" is not possible here. {suggestion(first["input"], known)}'
    wanted = dict.fromkeys(_wanted(each) for each in specific or details)
    value = first["input"]
    found: dict[type, str] = {dict: "a mapping", list: "a list", type(None): "empty"}
    what = next((text for kind, text in found.items() if isinstance(value, kind)), f'"{value}"')
    return f"This is {what}. Make it {' or '.join(wanted)}."


def _quoted(text: str) -> list[str]:
    return re.findall(r"'([^']*)'", text)


def _wanted(detail: Any) -> str:
    words = {
        "int": "a whole number",
        "float": "a number",
        "string": "text",
        "bool": "true or false",
        "list": "a list, such as [a, b]",
        "dict": "a mapping of keys to values",
        "model": "a mapping of keys to values",
    }
    plain = detail["msg"].removeprefix("Input should be ").lower()
    plain = re.sub(r"greater than or equal to (.*)", r"\1 or more", plain)
    return words.get(detail["type"].partition("_")[0], plain)


def _smallest_whole(place: Place, content: Any) -> Place:
    """Return the distance, the dataset's key or the dataset to set aside for a fault."""
    depth = 0
    for key in place[: 4 if place[2:3] == ("distances",) else 3]:
        if not isinstance(content, dict) or key not in content:
            break
        content, depth = content[key], depth + 1
    return place[:depth]
