"""How results print, at a prompt and in a notebook."""

from html import escape
from typing import Any

_LIMITS = {"max_rows": 20, "max_cols": 12, "float_format": "{:,.3f}".format}


class Printable:
    """Prints as a headline above a short table. A dataclass needs `repr=False` to keep this."""

    def _overview(self) -> tuple[str, Any]:
        """Return the headline, and a DataFrame or None."""
        raise NotImplementedError

    def __repr__(self) -> str:
        headline, frame = self._overview()
        return headline if frame is None else f"{headline}\n{frame.to_string(**_LIMITS)}"

    def _repr_html_(self) -> str:
        headline, frame = self._overview()
        return f"<p>{escape(headline)}</p>{'' if frame is None else frame.to_html(**_LIMITS)}"


def size_in_words(share: float, people: float, is_weighted: bool) -> str:
    """An n is always a count of cases, and a weighted share says so."""
    return f"{share:.1%}{' weighted' * is_weighted}, n = {people:,.0f}"
