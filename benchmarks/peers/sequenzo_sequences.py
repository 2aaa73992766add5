"""Sequenzo's side of the suites `distances` and `descriptions`.

`data` names a file, its columns of states and its alphabet; `options` are Sequenzo's own.
"""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import sequenzo

Data = dict[str, Any]


def _defined(frame: Any, data: Data) -> Any:
    columns, weights = data["columns"], frame["weight"].to_numpy()
    return sequenzo.SequenceData(frame, columns, data["alphabet"], id_col="id", weights=weights)


def _read(data: Data) -> Any:
    return pd.read_csv(data["path"])


def _row_sums(square: Any) -> Any:
    return np.asarray(square).sum(axis=1)


def distances(data: Data, options: Data) -> Any:
    sequences = _defined(_read(data), data)
    if isinstance(options.get("sm"), list):
        options["sm"] = np.array(options["sm"], float)
    return lambda: sequenzo.get_distance_matrix(sequences, **options), _row_sums


def to_references(data: Data, options: Data, references: list[int]) -> Any:
    work, _ = distances(data, options | {"refseq": [list(range(len(_read(data)))), references]})
    return work, np.asarray


def multichannel(data: Data, other: Data) -> Any:
    channels = [_defined(_read(x).assign(weight=_read(data)["weight"]), x) for x in (data, other)]
    options = {"method": "OM", "sm": ["TRATE"] * 2, "indel": [1, 1], "what": "diss"}
    return lambda: sequenzo.compute_cat_distance_matrix(channels, **options), _row_sums


def costs(data: Data, options: Data) -> Any:
    sequences, n_states = _defined(_read(data), data), len(data["alphabet"])
    options = {key.replace(".", "_"): value for key, value in options.items()}
    if "state_features" in options:
        options["state_features"] = pd.DataFrame(options["state_features"])
    return (
        lambda: sequenzo.get_substitution_cost_matrix(sequences, **options),
        lambda costs: np.asarray(costs["sm"])[..., 1 : n_states + 1, 1 : n_states + 1],
    )


def _times(sequences: Any) -> Any:
    return (sequences.values[..., None] == np.arange(len(sequences.states)) + 1).sum(axis=1)


def from_wide(data: Data) -> Any:
    frame = _read(data)
    return lambda: _defined(frame, data), _times


def from_long(data: Data, path: str) -> Any:
    rows = pd.read_csv(path)

    def work() -> Any:
        wide = rows.pivot(index="id", columns="time", values="state")
        return sequenzo.SequenceData(wide, list(wide), data["alphabet"])

    return work, _times


def summarise(data: Data, what: str) -> Any:
    sequences = _defined(_read(data), data)
    if what == "modes":
        return lambda: sequenzo.get_modal_state_sequence(sequences), lambda x: x.attrs[
            "Frequencies"
        ]
    return (
        lambda: sequenzo.get_mean_time_by_state(sequences, show_standard_error=True),
        lambda times: times[["Mean", "Stdev", "SE"]].T,
    )


def _read_square(path: str) -> Any:
    values = np.fromfile(path)
    return values.reshape(math.isqrt(len(values)), -1)


def representatives(data: Data, path: str) -> Any:
    square = _read_square(path)
    work = partial(
        sequenzo.get_representative_objects, square, weights=_read(data)["weight"].values
    )
    return work, lambda found: found["quality"]


def frequency_groups(data: Data, path: str, scores: list[float]) -> Any:
    square, keys = _read_square(path), np.array(scores)
    return lambda: sequenzo.get_relative_frequency_groups(square, 20, keys), lambda x: x["R2"]
