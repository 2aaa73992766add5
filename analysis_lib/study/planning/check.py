"""Check a study against its data, before any work, and note its sizes."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from analysis_lib.clustering.algorithms import Need, need_of
from analysis_lib.criteria.solutions import EXACT_UP_TO
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.files.file_path import split_part
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.distances.space import Space
from analysis_lib.distances.table_space import embedded
from analysis_lib.errors import InputError, listing, suggestion
from analysis_lib.study.config.dataset import MOST_CLUSTERS, DatasetSettings
from analysis_lib.study.config.methods import Variant
from analysis_lib.study.config.problems import Place, Problems
from analysis_lib.study.config.study import Study, read_study
from analysis_lib.study.planning.sizes import LARGE, Size
from analysis_lib.study.stages.read import (
    read_attributes,
    read_design,
    read_partition,
    read_weights,
)

_SWEEP_KEYS = ("distances", "algorithms", "k")


@dataclass
class Checked:
    """A dataset whose defaults are settled and whose files have been read."""

    config: DatasetSettings
    reading: dict[str, Any]
    files: list[Path]
    data_files: list[Path] = field(default_factory=list)
    size: Size = field(default_factory=lambda: Size(0, 0, 0, 0))
    ks: list[int] = field(default_factory=list)
    distances: list[Variant] = field(default_factory=list)
    matrix_bytes: dict[str, int] = field(default_factory=dict)
    """The size of each matrix that has to be stored."""
    pairs: dict[str, dict[str, Need]] = field(default_factory=dict)
    """The algorithms that run on each distance, with what each asks of it."""
    algorithms: list[Variant] = field(default_factory=list)
    given_ks: dict[str, int] = field(default_factory=dict)
    candidates: list[list[str]] = field(default_factory=list)
    """The pairs of a distance and an algorithm that `choose` leaves open."""

    def ks_of(self, algorithm: str) -> list[int]:
        return [self.given_ks[algorithm]] if algorithm in self.given_ks else self.ks


def check_study(path: Path, overrides: dict[str, Any]) -> tuple[Study, dict[str, Checked]]:
    """Return a study and its checked datasets, or raise a StudyError with every problem."""
    problems = Problems(path.name)
    study = read_study(path, problems, overrides)
    datasets: dict[str, Checked] = {}
    for name, dataset in study.datasets.items() if study else ():
        if name.casefold() in map(str.casefold, datasets):
            problems.add(
                ("datasets", name), "Another dataset has this name but for case. Rename it."
            )
        datasets[name] = _DatasetCheck(dataset, path.parent, ("datasets", name), problems).run()
    problems.raise_any()
    assert study is not None
    return study, datasets


class _DatasetCheck:
    """Runs the same functions as the jobs will, and goes on past each refusal."""

    def __init__(
        self, dataset: DatasetSettings, folder: Path, place: Place, problems: Problems
    ) -> None:
        self.dataset, self.folder, self.place, self.problems = dataset, folder, place, problems
        self.reader = import_module(f"{dataset.home}.read")

    def at(self, *keys: str | int) -> Any:
        return self.problems.at(*self.place, *keys)

    def run(self) -> Checked:
        self.result = Checked(self.dataset, {}, [])
        sheet = sample = None
        with self.at():
            self.result.algorithms = self.dataset.algorithm_variants()
            self.result.reading = self.dataset.reading(self.folder)
            self.result.data_files = [
                split_part(x)[0] for x in self.dataset.data_files(self.folder)
            ]
            self.result.files += self.result.data_files
            sheet = self.reader.read_rows(self.result.reading)
        if sheet is not None:
            sample = self.check_file(sheet)
        self.result.ks = self.dataset.ks()
        if sample is not None:
            self.check_size(sample)
            with self.at("factorial"):
                self.dataset.check_analyses(sample.data)
        with self.at():
            self.check_distances(sample or self.reader.stand_in(self.result.reading))
        if sheet is not None and sample is not None:
            self.check_given(sheet, sample)
            self.check_all_run()
        if not any(self.problems.any_within((*self.place, key)) for key in _SWEEP_KEYS):
            self.check_choice(is_read=sample is not None)
        return self.result

    def check_file(self, sheet: Sheet) -> Dataset | None:
        reading, attributes = self.result.reading, self.dataset.plain("id", "show_ids")
        with self.at():
            read_attributes(sheet, attributes | {"covariates": []})
        for covariate in self.dataset.covariates:
            with self.at():
                read_attributes(sheet, {"id": None, "show_ids": False, "covariates": [covariate]})
        if self.dataset.design:
            with self.at():
                read_design(sheet, reading | self.dataset.plain("design"))
        with self.at():
            return self.reader.read_sample(sheet, reading)
        # Either the weights or the values hide the other's faults, so try each alone.
        if not self.problems.any_within((*self.place, "weights")):
            with self.at():
                read_weights(sheet, reading)
        with self.at():
            return self.reader.read_sample(sheet, reading | {"weights": None})
        return None

    def check_distances(self, sample: Dataset | None) -> None:
        compare = import_module(self.dataset.comparer)
        for distance in self.dataset.distance_variants():
            self.result.distances.append(distance)
            with self.at(*distance.place):
                distance, files = self.dataset.with_files_read(distance, self.folder)
                self.result.distances[-1] = distance
                self.result.files += [split_part(path)[0] for path in files]
                if sample is not None:
                    self.check_space(distance, compare.space(sample.data, distance._asdict()))

    def check_space(self, distance: Variant, space: Space) -> None:
        """Keep the algorithms that can work on a distance, and see whether they need its matrix."""
        has_points = space.points is not None
        needs: dict[str, Need] = {}
        for each in self.result.algorithms:
            is_given = each.method == "given"
            need: Need = "measure" if is_given else need_of(each.method, each.options, has_points)
            # Of the defaults for large data, the first that suits a distance is enough.
            if (has_points or need != "points") and not (needs and self.dataset.is_large_default):
                needs[each.name] = need
            if (centres := each.options.get("centres")) and has_points:
                with self.at(*each.place):
                    self.result.given_ks[each.name] = len(embedded(space, centres))
        self.result.pairs[distance.name] = needs
        if not needs:
            raise InputError(
                "Every algorithm listed needs coordinates, which this distance does not give. "
                "Add one that works on distances, such as ward or pam."
            )
        if "matrix" in needs.values() or len(space.cases) <= EXACT_UP_TO:
            size = len(space.cases) ** 2 * np.dtype(space.measure.dtype).itemsize
            self.result.matrix_bytes[distance.name] = size

    def check_size(self, sample: Dataset) -> None:
        file_bytes = sum(path.stat().st_size for path in self.result.data_files)
        self.result.size = Size(sample.n_input, len(sample.cases), sample.cells, file_bytes)
        if len(sample.cases) > LARGE and self.dataset.algorithms is None:
            self.dataset.take_large_defaults()
            self.result.algorithms = self.dataset.algorithm_variants()
        if (most := len(sample.cases.weights)) < 2:
            self.problems.add(
                self.place,
                "All the rows that have a weight are identical, so there is nothing to cluster. "
                "Check the path and the columns.",
            )
        self.result.ks = sorted({min(k, most) for k in self.result.ks})

    def check_all_run(self) -> None:
        running = {name for names in self.result.pairs.values() for name in names}
        for each in self.result.algorithms if self.dataset.algorithms and running else ():
            if each.name not in running:
                self.problems.add(
                    (*self.place, *each.place),
                    f"{each.method} needs coordinates, which no distance here gives. "
                    "Use pam or ward, or a Euclidean distance on a table.",
                )
        if running:
            self.result.algorithms = [x for x in self.result.algorithms if x.name in running]

    def check_given(self, sheet: Sheet, sample: Dataset) -> None:
        for algorithm in self.result.algorithms:
            if algorithm.method == "given":
                with self.at(*algorithm.place):
                    column = algorithm.options["column"]
                    codes, levels = read_partition(sheet, column, sample.used)
                    k = np.count_nonzero(np.bincount(codes, sample.cases.row_weights))
                    if not 2 <= k <= len(levels) <= MOST_CLUSTERS:
                        raise InputError(
                            f'Column "{column}" holds {len(levels):,} different values. '
                            f"A partition needs from 2 to {MOST_CLUSTERS} clusters with weight.",
                            "column",
                        )
                    self.result.given_ks[algorithm.name] = len(levels)

    def check_choice(self, is_read: bool) -> None:
        choose, result = self.dataset.choose, self.result
        distances: list[str] = []
        algorithms: list[str] = []
        with self.at("choose"):
            distances = _matching(result.distances, choose.distance, "distance")
        with self.at("choose"):
            algorithms = _matching(result.algorithms, choose.algorithm, "algorithm")
        pairs = [[name, each] for name in distances for each in result.pairs.get(name, algorithms)]
        result.candidates = [pair for pair in pairs if pair[1] in algorithms]
        if distances and algorithms and pairs and not result.candidates:
            self.problems.add(
                (*self.place, "choose"),
                "This algorithm needs coordinates: choose a Euclidean distance.",
            )
        if choose.names and choose.k and len(choose.names) != choose.k:
            self.problems.add(
                (*self.place, "choose", "names"),
                f"There are {len(choose.names)} names for {choose.k} clusters. Give one each.",
            )
        ks = {k for name in algorithms for k in result.ks_of(name)}
        if is_read and ks and choose.fixed_k and choose.fixed_k not in ks:
            self.problems.add(
                (*self.place, "choose", "k" if choose.k else "names"),
                f"No solution has {choose.fixed_k} clusters: those tried have "
                f"{listing(sorted(ks), 20, quote=False)}. Choose one of these, or widen k.",
            )


def _matching(variants: list[Variant], wanted: str | None, key: str) -> list[str]:
    """Return the variant that is wanted, or all those of the wanted entry."""
    names = [each.name for each in variants]
    if wanted in names:
        return [wanted]
    if found := [each.name for each in variants if wanted in (None, each.entry)]:
        return found
    raise InputError(f'"{wanted}" is not among the {key}s tried. {suggestion(wanted, names)}', key)
