"""YAML as people type it: `yes`, `on` and `01` are text, `1e-3` is a number, keys are unique."""

import re
from pathlib import Path
from typing import Any

import yaml

from analysis_lib.data.decoding import read_text
from analysis_lib.study.config.problems import Place, Problems, StudyError

_MOST_VALUES = 2_000_000
_DEEPEST = 30
_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,17})")
_REAL = re.compile(r"[+-]?((0|[1-9]\d{0,17})(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_HINTS = {
    "'\\t'": "Indent with spaces, not tabs.",
    "escape": "Write a Windows path with / or without the double quotation marks.",
    "mapping values": "Check the indentation, and put quotation marks around text with a colon.",
}


class Located(dict[str, Any]):
    """A mapping that knows its place in the config."""

    place: Place = ()


def read_yaml(path: Path, problems: Problems) -> Any:
    """Return a file's content, and note in `problems` the line of each of its values."""
    try:
        root = yaml.compose(read_text(path), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        hints = (hint for sign, hint in _HINTS.items() if sign in str(error.problem))
        line = (error.problem_mark.line if error.problem_mark else 0) + 1
        raise StudyError(
            f"{problems.file}, line {line}: this is not valid YAML ({error.problem}).\n  "
            + next(hints, "Check the indentation and the brackets, on this line and above.")
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise StudyError(f"{problems.file} is not a YAML config. Check the path.") from None
    return _content(root, (), problems) if root else Located()


def _content(node: yaml.Node, place: Place, problems: Problems) -> Any:
    problems.lines.setdefault(place, node.start_mark.line + 1)
    if len(place) > _DEEPEST or len(problems.lines) > _MOST_VALUES:
        raise StudyError(
            f"{problems.file}, line {node.start_mark.line + 1}: a config may hold "
            f"{_MOST_VALUES:,} values, {_DEEPEST} levels deep. Check its aliases (*name)."
        )
    if isinstance(node, yaml.SequenceNode):
        return [_content(item, (*place, at), problems) for at, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, place, problems)
    return node.value if getattr(node, "style", None) else _scalar(node.value)


def _mapping(node: yaml.MappingNode, place: Place, problems: Problems) -> Located:
    mapping, merged = Located(), Located()
    mapping.place = place
    for key_node, value in node.value:
        key, line = str(key_node.value), key_node.start_mark.line + 1
        if key in mapping:
            problems.add((*place, key), f"This key is given again on line {line}. Keep one.")
            continue
        problems.lines[*place, key] = line
        content = _content(value, (*place, key), problems)
        sources = content if isinstance(content, list) else [content]
        if key == "<<" and all(isinstance(source, dict) for source in sources):
            for source in reversed(sources):
                merged |= source
        else:
            mapping[key] = content
    mapping.update({key: value for key, value in merged.items() if key not in mapping})
    return mapping


def _scalar(text: str) -> Any:
    if _WHOLE.fullmatch(text):
        return int(text)
    if _REAL.fullmatch(text):
        return float(text)
    return _WORDS.get(text.lower(), text)
