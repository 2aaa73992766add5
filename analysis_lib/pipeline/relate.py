"""The stages that relate the chosen clusters to other variables: models, and groups."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from analysis_lib.criteria.choice import Choice
from analysis_lib.data.covariates import CodedCovariate, groups_of
from analysis_lib.data.dataset import Covariate, Dataset
from analysis_lib.data.design import SampleDesign
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.errors import InputError
from analysis_lib.kinds.registry import Dissimilarity
from analysis_lib.pipeline.repeats import pipeline_of
from analysis_lib.reading.attributes import read_covariates
from analysis_lib.regression.results import Groups, Models
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.problems import Problems
from analysis_lib.settings.sweep import Sweep

if TYPE_CHECKING:
    from analysis_lib.regression.refits import Reclustering


@dataclass(frozen=True, eq=False)
class Variables:
    """The columns that `predictors`, `outcomes` and `by` name, for the rows of the data."""

    predictors: list[CodedCovariate] = field(default_factory=list)
    outcomes: list[CodedCovariate] = field(default_factory=list)
    by: list[CodedCovariate] = field(default_factory=list)


def read_variables(
    sheet: Sheet, dataset: Dataset, settings: DatasetSettings, problems: Problems
) -> Variables:
    found, roles, titles = Variables(), dict[str, str](), dict[str, str]()
    for key, names in settings.related().items():
        for name in names:
            with problems.at():
                name = sheet.find(name, key)
                if name in roles and key != "by":
                    raise InputError(
                        f'"{name}" is among the {roles[name]} already. Name it once.', key
                    )
                roles[name] = key
                parts = read_covariates(sheet, name, settings, key)
                if key == "by" and len(parts) > 1:
                    raise InputError(
                        f'"{name}" holds several answers for one case, so its groups overlap. '
                        "Name a column with one answer for each.",
                        key,
                    )
                for part, column in parts.items():
                    if titles.setdefault(column.title, part) != part:
                        column = replace(column, title=f"{column.title} ({part})")
                    getattr(found, key).append(_variable(column, part, key, dataset))
    return found


def _variable(column: Covariate, name: str, key: str, dataset: Dataset) -> CodedCovariate:
    try:
        variable = column.coded(name, dataset.used)
        groups = groups_of(variable, dataset.cases.row_weights)
    except InputError as error:
        raise InputError(str(error), key) from None
    return groups if key == "by" else variable


def fit_models(
    sweep: Sweep,
    data: Any,
    sampled: tuple[SampleDesign | None, np.ndarray],
    choice: Choice,
    dissimilarities: Mapping[str, Dissimilarity],
    variables: Variables,
    refits: int,
    size: int,
) -> Models:
    """Model membership and the outcomes. `sampled` is the design, and each row's place in it."""
    from analysis_lib.criteria.memberships import graded_membership
    from analysis_lib.regression.effects import typology_models
    from analysis_lib.regression.sample import Sample

    chosen, memberships = choice.solution, None
    if variables.outcomes:
        memberships = graded_membership(dissimilarities[chosen.distance].space, chosen)
    return typology_models(
        chosen.labels.astype(np.intp),
        Sample.of_cases(data.cases, *sampled),
        variables.predictors,
        variables.outcomes,
        memberships,
        _reclustering(sweep, data, choice, size),
        refits,
    )


def compare(
    sweep: Sweep,
    data: Any,
    sampled: tuple[SampleDesign | None, np.ndarray],
    choice: Choice,
    groups: CodedCovariate,
    size: int,
) -> Groups:
    """Compare the groups' shares of the clusters, and cluster each group alone."""
    from analysis_lib.regression.groups import compare_groups
    from analysis_lib.regression.sample import Sample

    labels, sample = choice.solution.labels.astype(np.intp), Sample.of_cases(data.cases, *sampled)
    return compare_groups(labels, groups, sample, _reclustering(sweep, data, choice, size))


def _reclustering(sweep: Sweep, data: Any, choice: Choice, size: int) -> "Reclustering | None":
    """Return the way to the chosen clusters, unless they were made elsewhere."""
    from analysis_lib.regression.refits import Reclustering

    chosen = choice.solution
    space_of, algorithms = pipeline_of(sweep, data, chosen.distance, [chosen])
    if chosen.algorithm not in algorithms:
        return None
    return Reclustering(data, space_of, algorithms[chosen.algorithm], size, sweep.seed)
