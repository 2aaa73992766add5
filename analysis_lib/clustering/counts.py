"""The check of options that count something, such as runs or classes."""

import numpy as np

from analysis_lib.errors import InputError


def check_counts(least: int = 1, /, **counts: int) -> None:
    """Refuse an option that is not a whole number from `least`."""
    for key, count in counts.items():
        if not isinstance(count, int | np.integer) or count < least:
            raise InputError(f"{key} is {count}, but must be a whole number from {least}.", key)
