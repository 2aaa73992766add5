"""R's objects, as rdata parses them. Only what is asked for is converted."""

import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from rdata.parser import CharFlags, RObjectType, parse_data

_ATOMIC = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)


class RObject:
    """A vector or a list, with its attributes."""

    def __init__(self, parsed: Any, encoding: str) -> None:
        self._parsed, self._encoding = parsed.referenced_object or parsed, encoding

    @classmethod
    def all_in(cls, path: Path, encoding: str | None) -> dict[str, Self]:
        """Return a file's objects by name. `encoding` is that of text which names none."""
        suffix = path.suffix.lower()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of an extension that belies the content
            file = parse_data(path.read_bytes(), extension=suffix)
        stated = file.extra.encoding if file.extra.encoding != "ANSI_X3.4-1968" else None
        top = cls(file.object, encoding or stated or "utf-8")
        return dict(top._pairs(file.object)) or {path.stem: top}

    @property
    def is_atomic(self) -> bool:
        return self._parsed.info.type in _ATOMIC

    @property
    def is_list(self) -> bool:
        return self._parsed.info.type == RObjectType.VEC

    @cached_property
    def attributes(self) -> dict[str, Self]:
        return dict(self._pairs(self._parsed.attributes))

    def attribute(self, name: str) -> list[Any]:
        """Return the values of an attribute; none, if it is absent or no plain vector."""
        found = self.attributes.get(name)
        return found.array().to_pylist() if found and found.is_atomic else []

    def inherits(self, name: str) -> bool:
        return name in self.attribute("class")

    def items(self) -> list[Self]:
        """Return the elements of a list."""
        return [type(self)(each, self._encoding) for each in self._parsed.value]

    def array(self) -> Any:
        """Return a plain vector as an Arrow array, with nulls for NA."""
        values = self._parsed.value
        if self._parsed.info.type == RObjectType.STR:
            return pa.array(map(self._text, values), pa.string())
        return pa.array(np.ma.getdata(values), mask=np.ma.getmaskarray(values) | (values != values))

    def doubles(self) -> Any:
        """Return numbers, with NaN for NA."""
        return self.array().cast(pa.float64()).to_numpy(zero_copy_only=False)

    def integers64(self) -> Any:
        """Return the whole numbers that the bit64 package keeps in the bits of doubles."""
        wholes = self._parsed.value.view(np.int64)
        return pa.array(wholes, mask=wholes == np.iinfo(np.int64).min)

    def _pairs(self, pairs: Any) -> Iterator[tuple[str, Self]]:
        while pairs is not None and pairs.info.type == RObjectType.LIST and pairs.tag:
            symbol = pairs.tag.referenced_object or pairs.tag
            first, pairs = pairs.value
            yield self._text(symbol.value) or "", type(self)(first, self._encoding)

    def _text(self, string: Any) -> str | None:
        if string.value is None:
            return None
        flags = string.info.gp
        if flags & CharFlags.LATIN1:  # which R itself reads as Windows-1252
            return string.value.decode("cp1252", "replace")
        return string.value.decode("utf-8" if flags & CharFlags.UTF8 else self._encoding)
