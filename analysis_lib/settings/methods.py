"""Distances and algorithms in the config. Their options are read off the library's signatures."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from inspect import Parameter
from itertools import product
from math import prod
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, create_model

from analysis_lib.errors import InputError, options_of
from analysis_lib.settings.base import Model
from analysis_lib.settings.problems import Place

MOST_VARIANTS = 1000
_COUNTS = ("starts", "samples", "groups", "classes", "runs", "kernel", "sample")
_LIMITS = {
    "beta": Field(ge=-1, lt=1),
    "size": Field(ge=20),
    "fuzziness": Field(gt=1, le=10),
    "min_share": Field(ge=0, lt=0.5),
    "max_depth": Field(ge=2),
    **dict.fromkeys(_COUNTS, Field(ge=1)),
    **dict.fromkeys(("iterations", "min_size", "noise", "axes"), Field(ge=0)),
}


class _Options(Model):
    # These models have no source, and the search for it would take half a second.
    model_config = ConfigDict(use_attribute_docstrings=False)


@dataclass(frozen=True)
class Variant:
    """A method with one value for each option, under the name that results give it."""

    name: str
    method: str
    options: dict[str, Any] = field(default_factory=dict)
    entry: str = field(default="", compare=False)
    """The name of the entry of the config that it comes from."""
    place: Place = field(default=(), compare=False)


def method_type(registry: Mapping[str, Any], default: str | None = None) -> Any:
    """Return the type of an entry that names a method, alone or with options and a sweep."""

    def spelt_out(given: Any) -> Any:
        if default and isinstance(given, dict):
            given.setdefault("method", default)
        return {"method": given} if isinstance(given, str) else given

    models = [_method_model(name, getattr(x, "run", x)) for name, x in registry.items()]
    either = Annotated[reduce(operator.or_, models), Field(discriminator="method")]  # type: ignore[valid-type]
    names = Literal[tuple(registry)]  # type: ignore[valid-type]
    return Annotated[either, BeforeValidator(spelt_out, json_schema_input_type=names | either)]


def _method_model(name: str, function: Callable[..., Any]) -> type[Model]:
    options: dict[str, Any] = {}
    swept: dict[str, Any] = {}
    for key, option in options_of(function).items():
        if key != "seed":  # the study has one seed
            kind: Any = Annotated[option.annotation, _LIMITS.get(key)]
            options[key] = kind, ... if option.default is Parameter.empty else option.default
            swept[key] = Annotated[list[kind], Field(min_length=1)], None
    if swept:
        options["sweep"] = create_model(f"{name}_sweep", __base__=_Options, **swept), None
    options["method"] = Literal[name], ...
    summary = (function.__doc__ or "").partition("\n")[0]
    return create_model(name, __base__=_Options, __doc__=summary, **options)


def variants(entry: str, given: Model, place: Place) -> list[Variant]:
    """Spell out an entry's sweep. Each variant is named by the values that it takes."""
    options = given.model_dump(mode="json", exclude_unset=True)
    method, sweep = options.pop("method"), options.pop("sweep", {})
    if prod(map(len, sweep.values())) > MOST_VARIANTS:
        raise InputError(f"A sweep may hold {MOST_VARIANTS:,} variants. Use fewer values.", "sweep")
    found = {}
    for values in product(*map(enumerate, sweep.values())):
        swept = dict(zip(sweep, values, strict=True))
        name = " ".join([entry, *(_spelt(key, *value) for key, value in swept.items())])
        chosen = {key: value for key, (_, value) in swept.items()}
        found[name] = Variant(name, method, options | chosen, entry, place)
    return list(found.values())


def named_apart(found: Iterable[Variant]) -> list[Variant]:
    """Drop repeats, and add their options to the names of variants that share a name."""
    found = list({(each.name, str(each.options)): each for each in found}.values())
    uses = Counter(each.name for each in found)

    def in_full(number: int, each: Variant) -> str:
        return " ".join([each.entry, *(_spelt(k, number, v) for k, v in each.options.items())])

    return [
        replace(each, name=in_full(number, each)) if uses[each.name] > 1 else each
        for number, each in enumerate(found)
    ]


def _spelt(key: str, number: int, value: Any) -> str:
    if isinstance(value, list | dict):
        return f"{key}={number + 1}"
    if isinstance(value, float):
        return f"{key}={value:.12g}"
    return f"{key}={value if isinstance(value, str) else str(value).lower()}"
