"""From a file's bytes to its text."""

import codecs
import gzip
import zlib
from pathlib import Path

from analysis_lib.errors import InputError

_USUAL_ENCODINGS = (
    "cp1252 for Windows in Western Europe and the Americas, cp1250 in Central Europe, "
    'or utf-16 for Excel\'s "Unicode text"'
)


def read_text(path: Path, key: str | None = None) -> str:
    """Read a config or a typology, which is in UTF-8; `key` is the setting that names it."""
    try:
        return _content(path, key).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not text in UTF-8. Save it as UTF-8.", key) from None


def read_as_utf8(path: Path, encoding: str | None) -> bytes:
    """Read a file of data, which is in UTF-8 unless an encoding is named."""
    text = _content(path, None).decode(encoding or "utf-8").removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(
            f"{path.name} is not a text file. Give it the extension of its format, such as .xlsx "
            'or .gz; or, for Excel\'s "Unicode text", set encoding: utf-16.',
            "encoding",
        )
    return text.encode()


def checked_encoding(encoding: str) -> str:
    """Return the standard name of an encoding."""
    try:
        "a".encode(encoding)
    except LookupError:
        raise InputError(
            f'There is no encoding "{encoding}". Try {_USUAL_ENCODINGS}.', "encoding"
        ) from None
    return codecs.lookup(encoding).name


def encoding_error(name: str, encoding: str | None, error: Exception) -> InputError:
    """Blame the encoding for text that could not be decoded."""
    sample = ""
    if isinstance(error, UnicodeDecodeError):
        around = error.object[max(error.start - 15, 0) : error.end + 15]
        shown = "".join(x if x.isprintable() else " " for x in around.decode("ascii", "replace"))
        sample = f', as in "{shown.strip()}"'
    return InputError(
        f"{name} holds text that is not in {encoding or 'UTF-8'}{sample}. Name its encoding with "
        f"the key encoding, or with --encoding in a command: {_USUAL_ENCODINGS}. If it is no text "
        "file, give it the extension of its format.",
        "encoding",
    )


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
