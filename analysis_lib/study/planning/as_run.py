"""The texts with which a run can be repeated: its study in full, and the versions that it used."""

import platform
import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import reduce
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pydantic import ValidationError

from analysis_lib.pipeline.check import Checked
from analysis_lib.reading.sources import Sources
from analysis_lib.settings.base import Model
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.methods import Variant
from analysis_lib.settings.study import Study
from analysis_lib.study.yaml_file import yaml_of

_METHODS = ("distances", "algorithms")
"""The options that their entries are given go into the names of solutions, so none is added."""


def as_run(
    study: Study, datasets: Mapping[str, Checked], sources: Sources, file: Path
) -> dict[str, Any]:
    """Return what a plan keeps of the study in `file`."""
    digests = [f"{digest}  {path.name}" for path, digest in sources.digests.items() if path != file]
    return {
        "folder": str(sources.folder),
        "study": _study_text(study, datasets, digests),
        "requirements": _requirements_text(),
        "datasets": {name: _given(each.settings) for name, each in datasets.items()},
    }


def _given(settings: DatasetSettings) -> dict[str, Any]:
    return settings.model_dump(mode="json", by_alias=True, exclude_unset=True)


def _study_text(study: Study, datasets: Mapping[str, Checked], digests: list[str]) -> str:
    """Write a study with its defaults, except for the key `folder`, which depends on its place."""
    content = study.model_dump(mode="json", by_alias=True, exclude={"folder", "datasets"})
    content["datasets"] = {name: _spelt_out(each) for name, each in datasets.items()}
    defaults = {
        name: _method_defaults(x, content["datasets"][name]) for name, x in datasets.items()
    }
    remarks = {
        "The methods that ran, with the options that were left to their defaults": defaults,
        "The SHA-256 digest of each file that was read": digests,
    }
    lines = yaml.safe_dump(remarks, sort_keys=False, allow_unicode=True, width=98).splitlines()
    return yaml_of(content) + "\n" + "".join(f"# {line}\n" for line in lines)


def _spelt_out(checked: Checked) -> dict[str, Any]:
    """Return a dataset's keys, with every default that may be stated without a change of meaning.

    Some may not: a wide file refuses the keys of spells, say.
    """
    settings, sweep = checked.settings, checked.sweep
    given = _given(settings)
    settled: dict[str, Any] = {
        "k": settings.ks(),
        "distances": {each.name: _entry(each) for each in settings.distance_variants()},
    }
    if all(list(names) == list(sweep.algorithms) for names in sweep.pairs.values()):
        settled["algorithms"] = list(map(_entry, sweep.algorithms.values()))
    left_open = [((key,), value) for key, value in settled.items() if given.get(key) is None]
    for (*outer, key), default in [*_defaults(settings), *left_open]:
        wider = deepcopy(given)
        reduce(lambda inner, name: inner.setdefault(name, {}), outer, wider)[key] = default
        if _means_the_same(wider, settings, settled.keys() & {key}):
            given = wider
    given = _given(type(settings).model_validate(given))  # in the models' order
    if entries := given["algorithms"]:
        given["algorithms"] = [each if len(each) > 1 else each["method"] for each in entries]
    return {key: given[key] for key in ("kind", "path")} | given


def _entry(variant: Variant) -> Any:
    return {"method": variant.method, **variant.options} if variant.options else variant.method


def _defaults(value: Any, place: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield the place and the value of each key that was not given, but for inner empty ones."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _defaults(inner, (*place, key))
    elif isinstance(value, Model):
        for name, field in type(value).model_fields.items():
            key, inner = field.alias or name, getattr(value, name)
            is_given = name in value.model_fields_set
            if isinstance(inner, Model) or (is_given and name not in _METHODS):
                yield from _defaults(inner, (*place, key))
            elif not is_given and not (place and inner is None):
                yield (*place, key), value.plain(name)[key]


def _means_the_same(keys: dict[str, Any], settings: DatasetSettings, settled: set[str]) -> bool:
    try:
        other = type(settings).model_validate(deepcopy(keys))
    except ValidationError:
        return False
    if "distances" in settled:
        return other.distance_variants() == settings.distance_variants()
    open_keys = {"k", *_METHODS}
    return other.model_dump(exclude=open_keys) == settings.model_dump(exclude=open_keys)


def _method_defaults(checked: Checked, keys: dict[str, Any]) -> dict[str, Any]:
    settings = type(checked.settings).model_validate(deepcopy(keys))
    entries = [*(getattr(settings, "distances", None) or {}).items()]
    distances = checked.sweep.distances.values()
    entries += [(entry.method, entry) for entry in settings.algorithms or ()]
    found: dict[str, Any] = {
        name: {} for name in checked.sweep.algorithms if not keys["algorithms"]
    }
    for name, entry in entries:
        swept = getattr(entry, "sweep", None)
        given = {"sweep", *entry.model_fields_set, *(swept.model_fields_set if swept else ())}
        given.update(*(x.options for x in distances if (x.entry or x.name) == name))
        defaults = entry.model_dump(mode="json", exclude=given, exclude_none=True)
        found.setdefault(name, {}).update(defaults)
    return found


def _requirements_text() -> str:
    """Pin Typologia and all that it needs here, by name and version alone."""
    pins, waiting, seen = {}, [("typologia", "")], set()
    while waiting:
        if (wanted := waiting.pop()) in seen:
            continue
        seen.add(wanted)
        name, extra = wanted
        # The standard parser would take longer over the long descriptions than the study's check.
        header = (distribution(name).read_text("METADATA") or "").partition("\n\n")[0]
        pins[name] = next(iter(re.findall(r"(?m)^Version: (.+)", header)), "") or version(name)
        lines = re.findall(r"(?m)^Requires-Dist: (.+)", header)
        for needed in (Requirement(line) for line in lines if extra or "extra ==" not in line):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(needed.name), x) for x in ("", *needed.extras)]
    return (
        f"# The versions with which Typologia {version('typologia')} ran, "
        f"on Python {platform.python_version()} and {platform.system()}.\n"
        + "".join(f"{name}=={pins[name]}\n" for name in sorted(pins))
    )
