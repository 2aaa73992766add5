"""Values as a person would type them in a study."""

import json
import re

_PLAIN = re.compile(r"(?!(?i:true|false|null|yes|no|on|off)$)([^\W\d]|/)[\w./-]*|0|[1-9][0-9]{0,8}")


def yaml_text(value: object) -> str:
    """Write a value on one line, quoting any text that YAML could read otherwise."""
    if isinstance(value, list):
        return f"[{', '.join(map(yaml_text, value))}]"
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{yaml_text(key)}: {yaml_text(x)}" for key, x in value.items()) + "}"
        )
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=False)
