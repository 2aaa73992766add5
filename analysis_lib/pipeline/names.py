"""The names of the chosen clusters: the user's, the algorithm's, or else the kind's."""

from collections import Counter
from dataclasses import replace

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.clustering.rules import RuleSet
from analysis_lib.criteria.choice import Choice
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table
from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError, suggestion
from analysis_lib.kinds.registry import KINDS
from analysis_lib.kinds.vocabulary import vocabulary_of
from analysis_lib.settings.dataset import Anchor, DatasetSettings

_LONGEST_NAME = 60  # a longer definition would fit in no legend or sentence


def name_clusters(
    choice: Choice,
    given: list[str] | dict[str, Anchor] | None,
    dataset: Dataset,
    attributes: Attributes,
    settings: DatasetSettings,
) -> Choice:
    solution = choice.solution
    if dataset.imputed is not None:
        medoids = dataset.imputed.best_observed(dataset.cases, solution.medoids)
        solution = replace(solution, medoids=medoids)
    names = given if isinstance(given, list) else []
    if not names and isinstance(solution.model, RuleSet):
        definitions = solution.model.definitions(vocabulary_of(dataset, settings))
        names = definitions if max(map(len, definitions)) <= _LONGEST_NAME else []
    kind = KINDS[settings.kind]
    names = names or list(solution.names) or kind.names(dataset, solution, attributes, settings)
    if isinstance(given, dict):
        tied = _tied(given, solution, dataset, attributes)
        names = [tied.get(cluster, name) for cluster, name in enumerate(names)]
    uses = Counter(names)
    apart = tuple(name if uses[name] == 1 else f"{name} ({n + 1})" for n, name in enumerate(names))
    return replace(choice, solution=replace(solution, names=apart))


def _tied(
    anchors: dict[str, Anchor], solution: Solution, dataset: Dataset, attributes: Attributes
) -> dict[int, str]:
    tied: dict[int, str] = {}
    for name, anchor in anchors.items():
        values = anchor_values(anchor, dataset, attributes)
        weights = ~np.isnan(values) * (1 if anchor.case else dataset.cases.row_weights)
        sums = np.bincount(solution.labels, weights * np.nan_to_num(values))
        cluster = int(np.nanargmax(ratio(sums, np.bincount(solution.labels, weights)).round(12)))
        if tied.setdefault(cluster, name) != name:
            raise InputError(
                f'The names "{tied[cluster]}" and "{name}" are both tied to cluster {cluster + 1}. '
                "Tie one of them to something else, or choose another solution."
            )
    return tied


def anchor_values(anchor: Anchor, dataset: Dataset, attributes: Attributes) -> Floats:
    """Return the value for each row, of which the anchor's cluster has the highest mean."""
    if anchor.case is not None:
        if not (is_it := attributes.ids[dataset.used] == anchor.case).any():
            raise InputError(f'No case in the analysis has the id "{anchor.case}".', "case")
        return 1.0 * is_it
    key, wanted, sign = ("most", anchor.most, 1) if anchor.most else ("least", anchor.least, -1)
    part, label = next(iter(wanted.items())) if isinstance(wanted, dict) else (None, wanted or "")
    data = dataset.whole

    def known(name: str, names: tuple[str, ...] | dict[str, Sequences], noun: str) -> str:
        if (found := find_label(name, names)) is None:
            raise InputError(f'There is no {noun} "{name}". {suggestion(name, names)}', key)
        return found

    if isinstance(data, Sequences):
        channels = {each.name: data.of_channel(each) for each in data.channels}
        data = channels[known(part, channels, "channel")] if part else data
        state = data.alphabet.index(known(label, data.alphabet, "state"))
        return sign * 1.0 * (data.codes == state).sum(axis=1)[data.cases.of_row]
    if not isinstance(data, Table):
        raise InputError("A matrix has no columns to tie a name to. Give a case.", key)
    if part is None:
        return sign * data.values_of(known(label, data.numeric, "column of numbers"))
    codes, levels = data.answers_to(known(part, data.categorical, "column of answers"))
    return sign * np.where(codes < 0, np.nan, codes == levels.index(known(label, levels, "answer")))
