"""From a file's bytes to its text."""

import gzip
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from analysis_lib.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path, key: str | None = None) -> str:
    """Read a file in UTF-8, UTF-16 or Windows-1252; `key` is the setting that names it."""
    # Tables do not look like prose, so no sample is judged: the first encoding that fits is kept.
    decoded = from_bytes(
        _content(path, key), 1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError(
            f"{path.name} is not a text file. Save it as text in UTF-8, "
            "or give it the extension of its format, such as .xlsx or .gz.",
            key,
        )
    return text


def check_readable(path: Path, key: str | None) -> None:
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.", key) from None


def _content(path: Path, key: str | None) -> bytes:
    check_readable(path, key)
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    try:
        return gzip.decompress(path.read_bytes())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} is not a whole gzip file ({error}).", key) from None
