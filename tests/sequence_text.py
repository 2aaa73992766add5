"""Sequences and refusals as text, for tests to compare."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al


def written(sequences):
    """Spell each row with one letter per position."""
    letters = np.array([*sequences.alphabet, ""])
    return ["".join(row) for row in letters[sequences.codes[sequences.cases.of_row]]]


def spells(*rows, **columns):
    return pd.DataFrame(rows, columns=["id", "start", "end", "state"]).assign(**columns)


def refusal(read, *arguments, **options):
    with pytest.raises(al.InputError) as caught:
        read(*arguments, **options)
    return f"{caught.value.key}: {caught.value}"
