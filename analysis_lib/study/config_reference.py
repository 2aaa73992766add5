"""The config's reference as Markdown, generated from the model's JSON Schema.

python -m analysis_lib.study.config_reference > docs/config-reference.md
"""

import json
import re
from typing import Any

from analysis_lib.settings.study import Study

Schema = dict[str, Any]
_WORDS = {"string": "text", "integer": "whole number", "boolean": "true or false", "null": ""}
_INTRODUCTION = """\
# Config reference

Every key, generated from the model that checks configs. [Setting up a study](study.md) explains how
they fit together. The options of each method are explained in [Distances](distances.md),
[Clustering](clustering.md) and [Large data](large-data.md).
"""


def reference() -> str:
    """Return one table per mapping of the config, and one of the methods with their options."""
    root = Study.model_json_schema()
    models: dict[str, Schema] = {"Study": root, **root["$defs"]}
    datasets = {
        name: model for name, model in models.items() if "kind" in model.get("properties", ())
    }
    first, *others = (model["properties"] for model in datasets.values())
    common = {key: x for key, x in first.items() if all(each.get(key) == x for each in others)}
    pages = [_INTRODUCTION, _table("Study", root)]
    pages.append(_table("Every dataset", {"properties": common, "required": ["path"]}))
    for name, model in datasets.items():
        own = {key: x for key, x in model["properties"].items() if key not in common}
        pages.append(_table(name, model | {"properties": own}))
    pages += [
        _table(name, model)
        for name, model in root["$defs"].items()
        if name[0].isupper() and name not in datasets and "properties" in model
    ]
    pages.append("## Methods\n\n| `method` | Options, with their defaults |\n|---|---|")
    for name, model in models.items():
        if name[0].islower() and "method" in (keys := model.get("properties", {})):
            options = [
                f"`{key}`" + (f" ({default})" if (default := _default(x)) else "")
                for key, x in keys.items()
                if key not in ("method", "sweep")
            ]
            pages[-1] += f"\n| `{keys['method']['const']}` | {', '.join(options)} |"
    return "\n".join(pages) + "\n"


def _title(name: str) -> str:
    name = name.replace("Settings", "Dataset")
    return re.sub(r"(?<=\w)([A-Z][a-z])", lambda word: f" {word[1].lower()}", name)


def _table(name: str, model: Schema) -> str:
    lines = [f"## {_title(name)}\n"]
    lines += [model["description"].partition("\n")[0] + "\n"] if "description" in model else []
    lines += ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
    for key, field in model["properties"].items():
        default = "needed" if key in model.get("required", ()) else _default(field)
        meaning = " ".join(field.get("description", "").split()).replace("|", "\\|")
        lines.append(f"| `{key}` | {_value(field)} | {default} | {meaning} |")
    return "\n".join(lines) + "\n"


def _default(field: Schema) -> str:
    value = field.get("default")
    return "" if value in (None, [], {}) else value if isinstance(value, str) else json.dumps(value)


def _value(field: Schema) -> str:
    if "$ref" in field:
        title = _title(field["$ref"].rpartition("/")[2])
        is_method = title[0].islower()
        return (
            "[method](#methods)" if is_method else f"[{title}](#{title.lower().replace(' ', '-')})"
        )
    if choices := field.get("anyOf") or field.get("oneOf"):
        words = dict.fromkeys(filter(None, map(_value, choices)))
        return "[method](#methods)" if "[method](#methods)" in words else " or ".join(words)
    if values := [field["const"]] if "const" in field else field.get("enum"):
        return ", ".join(f"`{_default({'default': value})}`" for value in values)
    if field.get("type") == "array":
        return f"list of {_value(field.get('items', {})) or 'values'}"
    if isinstance(inner := field.get("additionalProperties"), dict):
        return f"mapping to {_value(inner)}"
    kind: str = field.get("type", "null")
    return _WORDS.get(kind, kind)


if __name__ == "__main__":
    print(reference(), end="")
