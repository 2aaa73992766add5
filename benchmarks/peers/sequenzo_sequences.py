"""Sequenzo's side of the suites `distances` and `descriptions`, and pandas' where it has none.

`data` names a file, its columns of states and its alphabet; `options` are Sequenzo's own.
"""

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


def from_wide(data: Data) -> Any:
    frame, codes = _read(data), np.arange(len(data["alphabet"])) + 1
    return lambda: _defined(frame, data), lambda x: (x.values[..., None] == codes).sum(axis=1)


def from_long(data: Data, path: str) -> Any:
    rows, states = pd.read_csv(path), np.array(data["alphabet"], object)
    return (
        lambda: rows.pivot(index="id", columns="time", values="state"),
        lambda wide: (wide.to_numpy(object)[..., None] == states).sum(axis=1),
    )


def summarise(data: Data, what: str) -> Any:
    sequences = _defined(_read(data), data)
    function = {
        "distribution": sequenzo.get_cross_sectional_entropy,
        "mean_times": sequenzo.get_mean_time_by_state,
        "modes": sequenzo.get_modal_state_sequence,
        "entropy": sequenzo.get_within_sequence_entropy,
        "turbulence": sequenzo.get_turbulence,
        "complexity": sequenzo.get_complexity_index,
    }[what]
    return lambda: function(sequences), lambda result: (print(result), 0)[1]


def checked_square(path: str) -> Any:
    from scipy.spatial.distance import squareform

    square = np.load(path)
    return lambda: squareform(square), lambda pairs: _row_sums(squareform(pairs))
