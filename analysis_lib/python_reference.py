"""The Python reference as Markdown, generated from signatures and docstrings.

python -m analysis_lib.python_reference > docs/python-reference.md
"""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cached_property
from itertools import pairwise
from textwrap import dedent, fill
from typing import Any

import analysis_lib
from analysis_lib.printing import Printable

_INTRODUCTION = """\
# Python reference

Every name of `analysis_lib`, and the results that they return, generated from the docstrings.
[Python](python.md) is a shorter tour, with examples."""
_TITLES = {
    "data": "Data",
    "factorial": "Factorial analyses",
    "distances": "Distances",
    "clustering": "Clustering",
    "criteria": "Quality",
    "describe": "Description",
    "association": "Covariates",
    "validation": "Validation",
    "plots": "Figures",
    "pipeline": "Studies",
    "study": "Studies",
}


def python_reference() -> str:
    """Return an index, then one section for each package, with its names and their results."""
    public = {name: inspect.unwrap(getattr(analysis_lib, name)) for name in dir(analysis_lib)}
    entries = {f"al.{name}": each for name, each in public.items()}
    waiting = list(public.values())
    for each in waiting:
        for result in _results(each):
            if result not in waiting:
                waiting.append(result)
                entries[result.__name__] = result
    sections: dict[str, list[str]] = {title: [] for title in _TITLES.values()}
    for name, each in entries.items():
        package = each.__module__.split(".")[1]
        sections.setdefault(_TITLES.get(package, package.capitalize()), []).append(name)
    index = ["| Subject | Names |", "|---|---|"]
    parts = []
    for title, names in [each for each in sections.items() if each[1]]:
        links = [_link(name) for name in names if name.startswith("al.")]
        index.append(f"| [{title}](#{_anchor(title)}) | {', '.join(links)} |")
        parts += [f"## {title}", *(_entry(name, entries) for name in names)]
    return "\n\n".join([_INTRODUCTION, "\n".join(index), *parts]) + "\n"


def _results(item: Any) -> list[type]:
    """Return the classes that a function or a class's methods return, and its printable parts."""
    if not inspect.isclass(item):
        return _classes_in(inspect.signature(item).return_annotation, item)
    returned: list[type] = []
    held = _classes_in(inspect.get_annotations(item).values(), item)
    for _, function, is_method in _members(item):
        (returned if is_method else held).extend(_results(function))
    return _bases(item) + returned + [each for each in held if issubclass(each, Printable)]


def _classes_in(annotation: Any, owner: Any) -> list[type]:
    known = vars(sys.modules[owner.__module__])
    return [known[word] for word in re.findall(r"\w+", str(annotation)) if _ours(known.get(word))]


def _bases(kind: type) -> list[type]:
    return [base for base in kind.__bases__ if _ours(base)]


def _ours(item: Any) -> bool:
    return (
        inspect.isclass(item)
        and item.__module__.startswith("analysis_lib.")
        and not item.__name__.startswith("_")
        and item is not Printable
    )


def _entry(name: str, entries: dict[str, Any]) -> str:
    item, names = entries[name], {each: title for title, each in entries.items()}
    parts = [f"### {name}"]
    if not inspect.isclass(item) or ("__init__" in vars(item) and not is_dataclass(item)):
        call = fill(name + _parameters(item), 96, subsequent_indent="    ")
        parts.append(f"```\n{call}\n```")
    if not inspect.isclass(item):
        links = ", ".join(_link(names[each]) for each in _results(item))
        return "\n\n".join(filter(None, [*parts, _prose(item), links and f"Result: {links}."]))
    bases = " and ".join(_link(names[base]) for base in _bases(item))
    members = [_bullet(f"`{field}`", text) for field, text in _fields(item)]
    for member, function, is_method in _members(item):
        call = member + (_parameters(function) if is_method else "")
        members.append(_bullet(f"`{call}`", _prose(function)))
    parts.append(_prose(item) if ast.get_docstring(_definition(item)) else "")
    parts += [bases and f"It also has all that {bases} has.", "\n".join(members)]
    return "\n\n".join(filter(None, parts))


def _definition(kind: type) -> Any:
    return ast.parse(dedent(inspect.getsource(kind))).body[0]


def _fields(kind: type) -> Iterator[tuple[str, str]]:
    """List a class's fields, with the docstrings that follow them in the source."""
    for statement, after in pairwise([*_definition(kind).body, None]):
        match statement, after:
            case ast.AnnAssign(target=ast.Name(id=name)), _ if name.startswith("_"):
                continue
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                yield name, " ".join(text.split())
            case ast.AnnAssign(target=ast.Name(id=name)), _:
                yield name, ""


def _members(kind: type) -> Iterator[tuple[str, Any, bool]]:
    """List a class's own public properties and methods, saying which are methods."""
    for name, member in vars(kind).items():
        if name.startswith("_"):
            continue
        if isinstance(member, property | cached_property):
            yield name, member.fget if isinstance(member, property) else member.func, False
        elif inspect.isfunction(function := getattr(member, "__func__", member)):
            yield name, function, True


def _parameters(function: Any) -> str:
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "cls")
    ]
    return str(inspect.Signature(parameters))


def _prose(item: Any) -> str:
    """Turn a docstring into Markdown: each of its underlined sections becomes a list."""
    opening, *sections = re.split(r"\n+(\w[\w ]*)\n-{3,}\n", inspect.getdoc(item) or "")
    parts = [opening]
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        if heading not in ("Parameters", "Returns"):
            parts.append(f"{heading}:\n\n{body}")
            continue
        bullets = []
        for entry in re.split(r"\n(?=\S)", body):
            first, _, rest = entry.partition("\n")
            name, _, kind = first.partition(" : ")
            title = f"`{name}`" if heading == "Parameters" or kind else name
            bullets.append(_bullet(title + f", {kind}" * bool(kind), " ".join(rest.split())))
        parts.append(f"{heading}:\n\n" + "\n".join(bullets))
    return "\n\n".join(parts)


def _bullet(title: str, text: str) -> str:
    return f"- {title}" + re.sub(r"\n(?=.)", "\n  ", f": {text}") * bool(text)


def _link(name: str) -> str:
    return f"[`{name.removeprefix('al.')}`](#{_anchor(name)})"


def _anchor(heading: str) -> str:
    return heading.lower().replace(".", "").replace(" ", "-")


if __name__ == "__main__":
    print(python_reference(), end="")
