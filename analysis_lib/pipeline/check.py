"""Read a study's data and check its settings against them, before any work."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from analysis_lib.clustering.partitions import Partitions
from analysis_lib.data.dataset import Attributes, Covariate, Dataset
from analysis_lib.data.features import named_features
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.errors import InputError
from analysis_lib.kinds.registry import KINDS
from analysis_lib.pipeline.names import anchor_values
from analysis_lib.pipeline.relate import Variables, read_variables
from analysis_lib.pipeline.sweep import candidates_in, plan_sweep
from analysis_lib.reading.attributes import (
    read_attributes,
    read_covariates,
    read_design,
    read_partition,
    read_weights,
    with_codebook,
)
from analysis_lib.reading.sources import Sources
from analysis_lib.reading.twins import twin_notes
from analysis_lib.report.findings import Provenance
from analysis_lib.settings.dataset import MOST_CLUSTERS, DatasetSettings
from analysis_lib.settings.problems import Problems
from analysis_lib.settings.study import Study, parse_study
from analysis_lib.settings.sweep import Sweep


@dataclass(frozen=True, eq=False)
class Checked:
    """A dataset that has been read, with its defaults settled."""

    settings: DatasetSettings
    dataset: Dataset
    attributes: Attributes
    sweep: Sweep
    candidates: list[tuple[str, str]]
    """The pairs of a distance and an algorithm that `choose` leaves open."""
    partitions: dict[str, Partitions]
    """Those that were made elsewhere, by the name of their entry among the algorithms."""
    provenance: Provenance
    variables: Variables


def check_study(
    content: Any, sources: Sources, problems: Problems
) -> tuple[Study, dict[str, Checked]]:
    """Return a study and its checked datasets, or raise a StudyError with every problem."""
    study, datasets = parse_study(content, problems), dict[str, Any]()
    for name in study.datasets if study else ():
        assert study is not None
        own = problems.within("datasets", name)
        if name.casefold() in map(str.casefold, datasets):
            own.add((), "Another dataset has this name but for case. Rename it.")
        datasets[name] = _DatasetCheck(study.datasets[name], sources, own).run(study, name)
    problems.raise_any()
    assert study is not None
    return study, datasets


class _DatasetCheck:
    """Goes on past each refusal, so that the user learns of all of them at once."""

    def __init__(self, settings: DatasetSettings, sources: Sources, problems: Problems) -> None:
        self.settings, self.sources, self.problems = settings, sources, problems
        self.kind = KINDS[settings.kind]

    def at(self, *place: str | int) -> AbstractContextManager[None]:
        return self.problems.at(*place)

    def run(self, study: Study, name: str) -> Checked | None:
        settings, kind = self.settings, self.kind
        sheet = dataset = attributes = None
        with self.at():
            sheet = kind.sheet(self.sources, settings)
        if sheet is not None:
            settings = self.settings = kind.with_file_settings(sheet, settings)
            attributes, dataset = self.attributes(sheet), self.dataset(sheet)
        distances = []
        with self.at():
            distances = [
                x for each in settings.distance_variants() for x in settings.completed(each)
            ]
        sweep = plan_sweep(settings, distances, dataset, self.sources, study.seed, self.problems)
        partitions, variables = {}, Variables()
        if sheet is not None and dataset is not None:
            with self.at("factorial"):
                kind.check(dataset, settings, distances)
            if isinstance(settings.typing_tool, list):
                with self.at():
                    named_features(dataset.data, settings.typing_tool, "typing_tool")
            partitions = self.partitions(sheet, dataset, sweep)
            variables = read_variables(sheet, dataset, settings, self.problems)
        candidates = candidates_in(sweep, settings.choose, dataset is not None, self.problems)
        if dataset is None or attributes is None:
            return None
        dataset = replace(dataset, notes=[*dataset.notes, *twin_notes(dataset, attributes)])
        names = settings.choose.names
        for title, anchor in names.items() if isinstance(names, dict) else ():
            with self.at("choose", "names", title):
                anchor_values(anchor, dataset, attributes)
        provenance = Provenance(
            name=name,
            title=settings.title or study.title,
            kind=settings.kind,
            file=Path(settings.path.replace("\\", "/")).name,
            sha256=self.sources.digest_of(settings.path),
        )
        return Checked(
            settings, dataset, attributes, sweep, candidates, partitions, provenance, variables
        )

    def attributes(self, sheet: Sheet) -> Attributes | None:
        settings, covariates, design = self.settings, dict[str, Covariate](), None
        for name in settings.covariates:
            with self.at():
                covariates |= read_covariates(sheet, name, settings)
        if settings.design:
            with self.at():
                design = read_design(sheet, settings.design, settings)
        with self.at():
            return read_attributes(sheet, settings, covariates, design)
        return None

    def dataset(self, sheet: Sheet) -> Dataset | None:
        with self.at():
            return with_codebook(self.kind.dataset(sheet, self.settings), sheet, self.settings)
        # Either the weights or the values hide the other's faults, so try each alone.
        if not self.problems.any_within("weights"):
            with self.at():
                read_weights(sheet, self.settings)
        with self.at():
            return self.kind.dataset(sheet, self.settings.model_copy(update={"weights": None}))
        return None

    def partitions(self, sheet: Sheet, dataset: Dataset, sweep: Sweep) -> dict[str, Partitions]:
        found = {}
        for given in (each for each in sweep.algorithms.values() if each.method == "given"):
            with self.at(*given.place):
                column = given.options["column"]
                codes, levels = read_partition(sheet, column, dataset.used)
                k = np.count_nonzero(np.bincount(codes, dataset.cases.row_weights))
                if not 2 <= k <= len(levels) <= MOST_CLUSTERS:
                    raise InputError(
                        f'Column "{column}" holds {len(levels):,} different values. '
                        f"A partition needs from 2 to {MOST_CLUSTERS} clusters with weight.",
                        "column",
                    )
                order = dataset.cases.cluster_order(codes)
                names = tuple(levels[code] for code in order)
                found[given.name] = Partitions([np.argsort(order)[codes]], names=[names])
                sweep.fixed_ks[given.name] = len(levels)
        return found
