"""Typologies of an earlier format, rewritten with what they left unsaid spelt out."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from analysis_lib.factorial.coding import NO_ANSWER


def from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Give a typology the codebook that its reading and its prototypes imply."""
    content, codebook = deepcopy(content), {}
    reading = content["reading"] = content["reading"] | {"encoding": None}
    match content["kind"]:
        case "table":
            missing, answers = reading["missing"].pop("codes"), _answers(content["prototypes"])
            reading["centre"] = []
            number = {"type": "number", "missing": missing, "by_code": True}
            codebook = dict.fromkeys(reading["numbers"], number)
            for name in reading["categories"]:
                recode = reading["transform"].get(name, {}).get("recode", {})
                known = dict.fromkeys([*answers.get(name, ()), *recode] if name in answers else ())
                values = {answer: answer for answer in known if answer != NO_ANSWER}
                # A cell such as "bus;train" was one answer.
                codebook[name] = {"values": values, "missing": missing, "separator": ""}
        case "contingency" if reading["rows"] and isinstance(reading["columns"], list):
            codebook = {name: {"separator": ""} for name in reading["columns"]}
        case "sequences" if reading.get("layout") == "long" and not reading.get("unit"):
            reading["unit"] = "1"  # whatever the step between the waves
    return content | {"format_version": 2, "codebook": codebook}


def _answers(prototypes: dict[str, Any]) -> dict[str, Iterable[str]]:
    if prototypes["type"] == "rows":
        return prototypes["levels"]
    return {each["name"]: each["category_of"] for each in prototypes["projection"]["questions"]}
