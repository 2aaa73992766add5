"""From a checked study to its jobs. Each job gets just the settings that it uses."""

from pathlib import Path
from typing import Any

from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.data.text import file_name
from analysis_lib.errors import options_of
from analysis_lib.study.check import Checked, check_study
from analysis_lib.study.config.methods import Variant
from analysis_lib.study.config.study import Study
from analysis_lib.study.digests import code_digest, file_digest, templates_digest
from analysis_lib.study.jobs import Settings
from analysis_lib.study.plan import Plan

_SHARED_PARTS = ("analysis_lib.report.criteria",)
_WORTH_THREADS = 2000  # distinct cases; below, jobs side by side use the cores better
_ALL_CORES = 1024  # Snakemake lowers this to the cores that it is given


def make_plan(config: Path, origin: dict[str, Any]) -> Plan:
    """Check the study, and list its jobs."""
    study, datasets = check_study(config, origin["overrides"])
    files = [config, *(path for checked in datasets.values() for path in checked.files)]
    plan = Plan(origin, {str(path): file_digest(path) for path in files}, {}, {})
    for name, checked in datasets.items():
        _DatasetJobs(plan, study, name, checked).add_all()
    settings = {"title": study.title, "seed": study.seed, "templates": templates_digest()}
    _add(plan, ["index"], "Writing the study's index", settings)
    return plan


def _add(plan: Plan, key: list[str], title: str, settings: Settings, threads: int = 1) -> None:
    modules = [settings["module"]] if "module" in settings else []
    settings = settings | {"code": code_digest(key[0], *modules)}
    plan.jobs["/".join(key)] = {
        "title": title,
        "threads": threads,
        "settings": dict(sorted(settings.items())),
    }


class _DatasetJobs:
    def __init__(self, plan: Plan, study: Study, name: str, checked: Checked) -> None:
        self.plan, self.study, self.name, self.checked = plan, study, name, checked
        self.config = checked.config
        self.digest = plan.sources[checked.reading["path"]]
        self.reading = checked.reading | {"data": self.digest}
        self.reader = {"module": f"{self.config.home}.read"}
        self.threads = _ALL_CORES if checked.distinct > _WORTH_THREADS else 1
        self.parts = {m.rpartition(".")[2]: m for m in (*self.config.parts, *_SHARED_PARTS)}

    def add(self, rule: str, names: list[str], title: str, settings: Settings, **more: int) -> None:
        key = [rule, self.name, *map(file_name, names)]
        _add(self.plan, key, f"{self.name}: {title}", settings, **more)

    def add_all(self) -> None:
        checked, config = self.checked, self.config
        self.add("read", [], "reading the data", self.reading | self.reader)
        attributes = config.plain("id", "show_ids", "covariates")
        self.add("attributes", [], "reading ids", self.reading | attributes | self.reader)
        for distance in checked.distances:
            self.add_distance(distance)
        choose = {
            "module": f"{config.home}.naming",
            "candidates": checked.candidates,
            "k": checked.chosen_k,
            "names": config.choose.names,
        }
        self.add("choose", [], "choosing a solution", choose | config.display())
        for part, module in self.parts.items():
            display = config.display() if module in config.parts else {}
            self.add("section", [part], f"drawing the {part}", display | {"module": module})
        self.add("export", [], "writing the memberships", self.provenance())
        self.add("report", [], "writing the report", self.provenance() | self.frame())
        self.plan.datasets[self.name] = {
            "rows": checked.rows,
            "distinct": checked.distinct,
            "solutions": len(checked.distances)
            * sum(len(checked.ks_of(each.name)) for each in checked.algorithms),
            "matrix_bytes": list(checked.matrix_bytes.values()),
            "names_from_ids": config.names_from_ids,
            "distances": [file_name(each.name) for each in checked.distances],
            "algorithms": [file_name(each.name) for each in checked.algorithms],
            "parts": list(self.parts),
        }

    def add_distance(self, distance: Variant) -> None:
        settings: Settings = {
            "module": f"{self.config.home}.compare",
            "method": distance.method,
            "options": dict(sorted(distance.options.items())),
        }
        title = f"distances, {distance.name}"
        self.add("distances", [distance.name], title, settings, threads=self.threads)
        for algorithm in self.checked.algorithms:
            options = dict(sorted(algorithm.options.items()))
            settings = {"distance": distance.name, "algorithm": algorithm.name, "options": options}
            if algorithm.method == "given":
                settings |= self.reader | {"reading": self.reading}
            else:
                settings["ks"] = self.checked.ks
                if "seed" in options_of(ALGORITHMS[algorithm.method]):
                    options["seed"] = self.study.seed
            settings["method"] = algorithm.method
            names, title = [distance.name, algorithm.name], f"{algorithm.name} on {distance.name}"
            self.add("cluster", names, title, settings, threads=self.threads)

    def provenance(self) -> Settings:
        return {
            "dataset": self.name,
            "title": self.config.title or self.study.title,
            "kind": self.config.plain("kind")["kind"],
            "file": Path(self.reading["path"]).name,
            "data": self.digest,
        }

    def frame(self) -> Settings:
        """Return what the report says of the study itself, defaults included."""
        checked, config = self.checked, self.config
        return {
            "seed": self.study.seed,
            "config": config.plain("description", "weights", "weight_type", "choose"),
            "asked_ks": config.ks(),
            "ks": checked.ks,
            "distances": [[each.name, each.method, each.options] for each in checked.distances],
            "algorithms": [[each.name, each.method, each.options] for each in checked.algorithms],
            "templates": templates_digest(),
        }
