"""From a file's bytes to its text."""

import codecs
import gzip
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from analysis_lib.errors import InputError

_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_OTHER_ENCODINGS = (
    "cp1252 in Western Europe, cp1250 in Central Europe, cp1251 for Cyrillic, or cp932 in Japan"
)


def read_text(path: Path) -> str:
    """Read a config or a typology."""
    if (text := _decoded(_content(path), None)) is None:
        raise InputError(f"{path.name} is not a text file. Save it as text in UTF-8.")
    return text


def read_as_utf8(path: Path, encoding: str | None) -> bytes:
    """Read a file of data, which is in UTF-8, UTF-16 or Windows-1252 unless `encoding` says."""
    if (text := _decoded(_content(path), encoding)) is None:
        raise encoding_error(path.name, encoding)
    return text.encode()


def _decoded(content: bytes, encoding: str | None) -> str | None:
    """Return the text, or None if the bytes are none."""
    # Tables do not look like prose, so no sample is judged: the first encoding that fits is kept.
    decoded = (
        content.decode(encoding)
        if encoding
        else from_bytes(
            content, 1, chunk_size=0, cp_isolation=_USUAL_ENCODINGS, preemptive_behaviour=False
        ).best()
    )
    if decoded is None or "\0" in (text := str(decoded)):
        return None
    return text.removeprefix("\ufeff")


def checked_encoding(encoding: str) -> str:
    """Return the standard name of an encoding."""
    try:
        "a".encode(encoding)
    except LookupError:
        raise InputError(
            f'There is no encoding "{encoding}". Try {_OTHER_ENCODINGS}.', "encoding"
        ) from None
    return codecs.lookup(encoding).name


def encoding_error(name: str, encoding: str | None, error: Exception | None = None) -> InputError:
    """Blame the encoding for text that could not be decoded."""
    sample = ""
    if isinstance(error, UnicodeDecodeError):
        around = error.object[max(error.start - 15, 0) : error.end + 15]
        shown = "".join(x if x.isprintable() else " " for x in around.decode("ascii", "replace"))
        sample = f', as in "{shown.strip()}"'
    return InputError(
        f"{name} holds text that is not in {encoding or 'a usual encoding'}{sample}. Name its "
        f"encoding with the key encoding, or with --encoding in a command: {_OTHER_ENCODINGS}. "
        "If it is not a text file, give it the extension of its format, such as .xlsx or .gz.",
        "encoding",
    )


def check_readable(path: Path, key: str | None) -> None:
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.", key) from None


def _content(path: Path) -> bytes:
    check_readable(path, None)
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    try:
        return gzip.decompress(path.read_bytes())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} is not a whole gzip file ({error}).") from None
