"""From a file's bytes to its text."""

from pathlib import Path

from charset_normalizer import from_bytes

from analysis_lib.errors import InputError


def read_text(path: Path, key: str | None = None) -> str:
    """Read a file in UTF-8, UTF-16 or Windows-1252; `key` is the setting that names it."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.", key) from None
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError(f"{path.name} is not a text file. Save it as text in UTF-8.", key)
    return text
