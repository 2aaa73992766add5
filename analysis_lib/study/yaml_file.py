"""YAML as people type it: `yes`, `on` and `01` are text, `1e-3` is a number, keys are unique."""

import re
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from analysis_lib.data.files.decoding import read_text
from analysis_lib.settings.problems import Located, Place, Problems, StudyError

_LONGEST = 2_000_000
_MOST_VALUES = 200_000
_DEEPEST = 30
_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,17})")
_REAL = re.compile(r"[+-]?((0|[1-9]\d{0,17})(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_TABS_AFTER_TEXT = re.compile(r"(?m)(?<=[:,-]) *\t[ \t]*|(?<=\S) *\t[ \t]*(?=#|\r?$)")
_PASTED_SPACES = re.compile(r"(?m)^[ \u00a0]+|(?<=[:,-])\u00a0")
_MISREAD_PATH = re.compile(r"[\x00-\x1f\x85][^.]{0,200}\.[A-Za-z]\w+(#.*)?$")
_HINTS = {
    "'\\t'": "Indent with spaces, not tabs.",
    "escape": "Write a Windows path with / or without the double quotation marks.",
    "alias": "Define an anchor (&name) above its alias, and put quotation marks around a *.",
    "another document": "Keep one study in a file, and remove the line of dashes.",
    "cannot start": "Put quotation marks around text that starts with this character.",
    "mapping values": "Check the indentation, and put quotation marks around text with a colon.",
}


class _Real(float):
    """A number that keeps its spelling, in case it is a name: the column 2020.10 is not 2020.1."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


def read_yaml(path: Path, problems: Problems) -> Any:
    """Return a file's content, and note in `problems` the line of each of its values."""
    if len(text := read_text(path)) > _LONGEST:
        raise StudyError(f"{problems.file} is too long to be a config. Check the path.")
    text = _PASTED_SPACES.sub(lambda spaces: " " * len(spaces[0]), text.rstrip("\x1a"))
    text = _TABS_AFTER_TEXT.sub(" ", text)
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        hints = (hint for sign, hint in _HINTS.items() if sign in f"{error.context}{error.problem}")
        line = (error.problem_mark.line if error.problem_mark else 0) + 1
        raise StudyError(
            f"{problems.file}, line {line}: this is not valid YAML ({error.problem}).\n  "
            + next(hints, "Check the indentation and the brackets, on this line and above.")
        ) from None
    except RecursionError:
        raise _too_large(problems, 1) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise StudyError(
            f"{problems.file}, line {line}: there is an invisible character. Type the line again."
        ) from None
    except (ValueError, OverflowError):  # \U, then eight digits that are no character
        raise StudyError(f"{problems.file} is not valid YAML. {_HINTS['escape']}") from None
    if root is None:
        return Located()
    _size(root, 0, {}, problems)
    return _content(root, (), problems)


class _Dumper(yaml.SafeDumper):
    """Quotes whatever `read_yaml` would not take for text, and keeps a plain list on one line."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        style = None if isinstance(_scalar(text), str) else "'"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def represent_list(self, items: Any) -> yaml.SequenceNode:
        is_plain = not any(isinstance(item, list | dict) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, is_plain)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(list, _Dumper.represent_list)


def yaml_of(content: Any) -> str:
    """Write plain values so that `read_yaml` gives them back."""
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=96)


def _too_large(problems: Problems, line: int) -> StudyError:
    return StudyError(
        f"{problems.file}, line {line}: a config may hold {_MOST_VALUES:,} values, "
        f"{_DEEPEST} levels deep. Check its brackets and its aliases (*name)."
    )


def _size(node: yaml.Node, depth: int, known: dict[Any, int], problems: Problems) -> int:
    """Count the values that a node stands for, without spelling out its aliases."""
    if isinstance(node, yaml.ScalarNode):
        return 1
    if (node, depth) not in known and depth <= _DEEPEST:
        inner = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
        known[node, depth] = 1 + sum(_size(each, depth + 1, known, problems) for each in inner)
    if depth > _DEEPEST or known[node, depth] > _MOST_VALUES:
        raise _too_large(problems, node.start_mark.line + 1)
    return known[node, depth]


def _content(node: yaml.Node, place: Place, problems: Problems) -> Any:
    """Build a value. Each use of an alias gets its own copy, at its own place."""
    problems.lines.setdefault(place, node.start_mark.line + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_content(item, (*place, at), problems) for at, item in enumerate(node.value)]
    if isinstance(node, yaml.ScalarNode):
        return _quoted(node) if node.style else _scalar(node.value)
    mapping = Located()
    mapping.place = place
    for key, (line, value) in _entries(node, place, problems).items():
        problems.lines[*place, key] = line
        mapping[key] = _content(value, (*place, key), problems)
    return mapping


def _entries(node: yaml.Node, place: Place, problems: Problems) -> dict[str, tuple[int, yaml.Node]]:
    """Return the line and the value of a mapping's own keys, then of those that it merges."""
    own: dict[str, tuple[int, yaml.Node]] = {}
    merged: list[yaml.Node] = []
    for key, value in node.value:
        line = key.start_mark.line + 1
        sources = value.value if isinstance(value, yaml.SequenceNode) else [value]
        if not isinstance(key, yaml.ScalarNode):
            problems.add(place, f"A key on line {line} is in brackets. Put it in quotation marks.")
        elif key.value == "<<" and all(isinstance(each, yaml.MappingNode) for each in sources):
            merged += sources
        elif _quoted(key) in own:
            problems.add(
                (*place, _quoted(key)), f"This key is given again on line {line}. Keep one."
            )
        else:
            own[_quoted(key)] = line, value
    for source in merged:
        for name, entry in _entries(source, place, problems).items():
            own.setdefault(name, entry)
    return own


def _quoted(node: Any) -> str:
    """Return quoted text. In a file's name, as in "data\\new.csv", a backslash is no escape."""
    if node.style == '"' and _MISREAD_PATH.search(node.value):
        source = node.start_mark.buffer[node.start_mark.index : node.end_mark.index]
        if "\\" in source:
            return source[source.index('"') + 1 : -1]
    # JSON writes an emoji as two escapes, which make a character only together.
    return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _scalar(text: str) -> Any:
    if _WHOLE.fullmatch(text):
        return int(text)
    if _REAL.fullmatch(text):
        number = _Real(text)
        number.spelling = text
        return number
    return _WORDS.get(text.lower(), text)
