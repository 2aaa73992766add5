"""Parts of a report, written in memory from given clusters."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib.criteria.choice import Choice
from analysis_lib.criteria.solutions import Run, Solution
from analysis_lib.data.dataset import Attributes, Covariate, Dataset
from analysis_lib.distances.sequences.methods import sequence_measure
from analysis_lib.distances.space import Space
from analysis_lib.report.blocks import Figure, Tabulation, Text, walk
from analysis_lib.report.findings import Findings
from analysis_lib.report.pages import joined
from analysis_lib.settings.sequences import SequencesSettings

SETTINGS = SequencesSettings(kind="sequences", path="", columns=["a"])


def findings_of(data, labels=None, columns=None, space=None):
    """Take given labels, or PAM's two, for the chosen solution."""
    space = space or Space(data.cases, sequence_measure(data))
    labels = al.pam(space.distances, 2).labels if labels is None else np.asarray(labels, np.intp)
    sizes, n = np.bincount(labels, data.cases.row_weights), len(labels)
    medoids, names = np.unique(labels, return_index=True)[1], tuple("abcdefgh"[: len(sizes)])
    chosen = Solution("om", "pam", labels, {}, np.zeros(n), medoids, sizes / sizes.sum(), names)
    read = {}
    for name, column in dict({} if columns is None else columns).items():
        if (column := pd.Series(column)).dtype.kind == "f":
            read[name] = Covariate(column.to_numpy(), None)
        else:
            codes, levels = column.factorize(sort=True)
            read[name] = Covariate(np.where(codes < 0, np.nan, codes), tuple(map(str, levels)))
    attributes = Attributes("id", np.arange(n).astype(str), False, read)
    choice = Choice(chosen, 1, 0.0)
    return Findings(
        Dataset(data, n),
        [Run([chosen], None)],
        choice,
        attributes,
        {"om": SimpleNamespace(space=space)},
    )


class Written:
    """The blocks that some parts write."""

    def __init__(self, findings, *parts, settings=SETTINGS):
        self.sections = joined(x for part in parts for x in part.sections(findings, settings))
        self.blocks = list(walk(self.sections))
        self.figures = {each.name: each for each in self.blocks if isinstance(each, Figure)}
        self.tables = {
            each.name: pd.DataFrame(list(each.rows), columns=list(each.columns))
            for each in self.blocks
            if isinstance(each, Tabulation)
        }

    def text(self, anchor):
        blocks = walk(each for each in self.sections if each.anchor == anchor)
        return " ".join(each.text for each in blocks if isinstance(each, Text))
