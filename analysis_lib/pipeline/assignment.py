"""New cases, read as a typology's own were, and each given its cluster."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis_lib.data.cases import checked_weights
from analysis_lib.data.dataset import Attributes
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError, suggestion
from analysis_lib.kinds.registry import KINDS
from analysis_lib.pipeline.typing_tool import for_answers
from analysis_lib.reading.attributes import identified
from analysis_lib.reading.sources import MainFile, Sources
from analysis_lib.reuse.stored import StoredTypology


class Assigned(NamedTuple):
    """The table of results, and what it was made from."""

    table: pd.DataFrame
    typology: StoredTypology
    main: MainFile
    cases: Sheet
    attributes: Attributes


def assign_cases(
    stored: StoredTypology,
    new: Any,
    join: Any,
    join_id: str | None,
    encoding: str | None,
    weight_column: str | None,
    channels: Mapping[str, Any],
) -> Assigned:
    """See `Typology.assign`."""
    if (join is not None or channels) and stored.kind != "sequences":
        raise InputError("Only sequences take a second file. Put all the columns in one.")
    sources = Sources(codebook=stored.codebook)
    stored = _reading(stored, encoding=encoding or stored.reading["encoding"])
    stored = for_answers(stored, sources, path := sources.named(new, "the frame"))
    if stored.kind == "sequences":
        stored = _reading(stored, channels=_with_files(stored, channels, sources))
        if join is not None:
            second = {"path": sources.named(join, "the second frame"), "id": join_id}
            stored = _reading(stored, join=second)
    assigned = _assigned(sources, path, stored, weight_column)
    index = sources.index_of(path, len(assigned.table), stored.reading)
    return assigned if index is None else assigned._replace(table=assigned.table.set_axis(index))


def _reading(stored: StoredTypology, **keys: Any) -> StoredTypology:
    return stored.model_copy(update={"reading": stored.reading | keys})


def _with_files(
    stored: StoredTypology, files: Mapping[str, Any], sources: Sources
) -> dict[str, Any] | None:
    """Return the channels, with the new cases' files in the place of the study's."""
    channels = dict(stored.reading.get("channels") or {})
    apart = [name for name, own in channels.items() if own.get("path")]
    for name in files:
        if name not in apart:
            raise InputError(
                f'No channel "{name}" had a file of its own in the study. '
                + (suggestion(name, apart) if apart else "Put all the columns in one.")
            )
    for name in apart:
        if name not in files:
            raise InputError(
                f'The channel "{name}" was in a file of its own, {channels[name]["path"]}. Give '
                f"that of the new cases with --channel {name}=FILE or, in Python, under channels."
            )
        path = sources.named(files[name], f"the frame of {name}")
        channels[name] = channels[name] | {"path": path}
    return channels or None


def _assigned(
    sources: Sources, path: str, stored: StoredTypology, weight_column: str | None
) -> Assigned:
    reading = stored.reading
    try:
        sheet, dataset, flags = KINDS[stored.kind].read_new(sources, path, stored)
        measured = stored.prototypes.measure(dataset.data)
        found = stored.assign(measured.distances, dataset.data)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        if getattr(error, "key", "") == "origin" and not reading["join"]:
            raise InputError(f"{error} For origins in a second file, use --join.") from None
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"The typology cannot be applied ({error!r}). If its file was edited, restore it."
        ) from error
    notes = np.full(dataset.n_input, "", object)
    concerned = {note: dataset.used[rows] for note, rows in (flags | measured.notes).items()}
    for note, rows in (dataset.left_out | concerned).items():
        notes[rows] = np.where(notes[rows] == "", note, notes[rows] + f"; {note}")
    placed, names = found.labels >= 0, [cluster.name for cluster in stored.clusters]
    columns = {
        "cluster": pd.array(found.labels + 1, "Int64"),
        "cluster_name": np.array(names, object)[found.labels],
        "distance": found.distances,
        "atypical": pd.array(found.is_atypical, "boolean"),
        **{f"closeness_{n + 1}": each for n, each in enumerate(found.closeness.T)},
    }
    grading = stored.grading
    shares = grading.memberships(measured.distances) if grading else measured.probabilities
    if shares is not None:
        by_cluster = enumerate(shares.T, 1)
        columns |= {f"probability_{n}": each.round(9) for n, each in by_cluster}
    result = pd.DataFrame(columns, dataset.used)[placed].reindex(range(dataset.n_input))
    result.insert(4, "note", notes)
    if weight_column:
        weights = sheet.numbers(weight_column, "weights").iloc[rows := dataset.used[placed]]
        result.loc[rows, "weight"] = checked_weights(weights, len(weights))
    id_column = (reading["id"] and find_label(reading["id"], sheet.header)) or sheet.id_column
    known = identified(sheet, id_column)
    if known.gaps:
        result = result.set_axis(known.places).reindex(range(known.n_listed))
        for reason, rows in known.gaps.items():
            result.loc[rows, "note"] = reason
    ids = result.index + 1 if id_column is None else known.ids.tolist()
    result.insert(0, "id" if known.id_name in result else known.id_name, ids)
    assert sources.main
    return Assigned(result, stored, sources.main, sheet, known)
