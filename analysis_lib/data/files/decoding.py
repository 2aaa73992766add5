"""From a file's bytes to its text."""

import codecs
import gzip
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from analysis_lib.errors import InputError

_PIECE = 2**18  # bytes
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_OTHER_ENCODINGS = "cp1250 in Central Europe, cp1251 for Cyrillic, cp932 in Japan, or latin-1"


def read_text(path: Path, key: str | None = None) -> str:
    """Read a config or a typology; `key` is the setting that names it."""
    if (text := _in_usual_encoding(_content(path, key))) is None or "\0" in text:
        raise InputError(f"{path.name} is not a text file. Save it as text in UTF-8.", key)
    return text


def read_as_utf8(path: Path, encoding: str | None) -> bytes:
    """Read a file of data, which is in UTF-8, UTF-16 or Windows-1252 unless `encoding` says."""
    content = _content(path, None)
    if encoding in (None, "utf-8") and _is_utf8(content):
        return content.removeprefix(codecs.BOM_UTF8)
    text = content.decode(encoding) if encoding else _in_usual_encoding(content)
    if text is None or "\0" in text:
        raise encoding_error(path.name, encoding)
    return text.removeprefix("\ufeff").encode()


def _is_utf8(content: bytes) -> bool:
    """Check a piece at a time, so that a large file is held only once."""
    pieces = (content[at : at + _PIECE] for at in range(0, len(content), _PIECE))
    try:
        return all("\0" not in text for text in codecs.iterdecode(pieces, "utf-8"))
    except UnicodeDecodeError:
        return False


def _in_usual_encoding(content: bytes) -> str | None:
    # Tables do not look like prose, so no sample is judged: the first encoding that fits is kept.
    decoded = from_bytes(
        content, 1, chunk_size=0, cp_isolation=_USUAL_ENCODINGS, preemptive_behaviour=False
    ).best()
    return None if decoded is None else str(decoded)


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


def _content(path: Path, key: str | None) -> bytes:
    check_readable(path, key)
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    try:
        return gzip.decompress(path.read_bytes())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} is not a whole gzip file ({error}).", key) from None
