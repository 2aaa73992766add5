"""`typologia assign`: new cases, sorted into the clusters of a stored typology."""

from argparse import Namespace
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from analysis_lib.errors import InputError
from analysis_lib.pipeline.assignment import assign_cases
from analysis_lib.pipeline.input_copy import InputCopy, write_assigned
from analysis_lib.publishing import new_file
from analysis_lib.reuse.stored import Cluster, StoredTypology
from analysis_lib.study.command.copies import new_copy, tell_changes, tell_copy

_MOST_NOTES = 5


def assign(options: Namespace) -> int:
    if options.new.suffix == ".json":
        raise InputError("Name the typology first, and then the file of new cases.")
    output = options.output or (None if options.data else Path("assigned.csv"))
    if output and options.data and output.resolve() == options.data.resolve():
        raise InputError("--output and --data name the same file. Give each its own.")
    with ExitStack() as drafts:
        table_draft = output and drafts.enter_context(new_file(output))
        copy_draft = options.data and drafts.enter_context(new_copy(options.data))
        stored = StoredTypology.load(options.typology)
        reading = options.join, options.join_id, options.encoding, options.weights
        assigned = assign_cases(stored, options.new, *reading, dict(options.channel))
        table, names = assigned.table, [cluster.name for cluster in stored.clusters]
        if table_draft:
            changes = write_assigned(table_draft, table, names)
        if copy_draft:
            copy = InputCopy.of_new_cases(options.new, assigned)
            written = copy.write(copy_draft)
    if output:
        print(f"Wrote {output}: {table.cluster.count():,} of {len(table):,} cases assigned.")
        tell_changes(changes)
    if options.data:
        tell_copy(options.data, copy, *written)
    _tell_shares(table, stored.clusters, bool(options.weights))
    return 0


def _tell_shares(result: pd.DataFrame, clusters: list[Cluster], is_weighted: bool) -> None:
    counts = result.cluster.value_counts()
    masses = result.groupby("cluster").weight.sum() if is_weighted else counts
    shares = masses / masses.sum()
    print("Cluster   Cases   Share  In the study")
    for number, cluster in enumerate(clusters, 1):
        sizes = f"{counts.get(number, 0):>8,}{shares.get(number, 0):>8.1%}{cluster.share:>14.1%}"
        print(f"{number:>7}{sizes}  {cluster.name}")
    if not is_weighted:
        print("These shares count each new case once. To weight them, add --weights COLUMN.")
    if atypical := result.atypical.sum():
        print(f"Atypical, being further out than 99% of their cluster in the study: {atypical:,}")
    notes = Counter[str]()
    for joined, count in result.note[result.note != ""].value_counts().items():
        notes.update(dict.fromkeys(joined.split("; "), count))
    for note, count in notes.most_common(_MOST_NOTES):
        print(f"Note on {count:,} of them: {note}")
