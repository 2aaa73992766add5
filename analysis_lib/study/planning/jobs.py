"""From a checked study to its jobs. Each job gets just the settings that it uses."""

from pathlib import Path
from typing import Any

from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.data.text import file_name
from analysis_lib.errors import options_of
from analysis_lib.study.config.methods import Variant
from analysis_lib.study.config.study import Study
from analysis_lib.study.jobs import Settings
from analysis_lib.study.planning.check import Checked, check_study
from analysis_lib.study.planning.digests import file_digest, templates_digest, with_code_digest
from analysis_lib.study.planning.plan import Plan
from analysis_lib.study.planning.resources import add_resources
from analysis_lib.study.planning.validation_jobs import REPORT_PART, null_jobs, stability_job

_WORTH_THREADS = 2000  # distinct cases; below, jobs side by side use the cores better
_ALL_CORES = 1024  # Snakemake lowers this to the cores that it is given


def make_plan(config: Path, origin: dict[str, Any]) -> Plan:
    """Check the study, and list its jobs."""
    study, datasets = check_study(config, origin["overrides"])
    files = [config, *(path for checked in datasets.values() for path in checked.files)]
    plan = Plan(
        origin, {str(path): file_digest(path) for path in files}, {}, {}, study.limits.memory_gb
    )
    for name, checked in datasets.items():
        _DatasetJobs(plan, study, name, checked).add_all()
        add_resources(plan, name, checked, study.limits.split_above)
    settings = {"title": study.title, "seed": study.seed, "templates": templates_digest()}
    _add(plan, ["index"], "Writing the study's index", settings, mem_mb=200, runtime=5)
    return plan


def _add(plan: Plan, key: list[str], title: str, settings: Settings, **more: Any) -> None:
    settings = with_code_digest(key[0], settings)
    plan.jobs["/".join(key)] = {"title": title, "threads": 1, "settings": settings, **more}


class _DatasetJobs:
    def __init__(self, plan: Plan, study: Study, name: str, checked: Checked) -> None:
        self.plan, self.study, self.name, self.checked = plan, study, name, checked
        self.config = checked.config
        self.digest = plan.sources[str(checked.data_files[0])]
        self.reading = checked.reading | {
            "data": [plan.sources[str(x)] for x in checked.data_files]
        }
        self.reader = {"module": f"{self.config.home}.read"}
        self.threads = _ALL_CORES if checked.size.distinct > _WORTH_THREADS else 1

    def add(self, rule: str, names: list[str], title: str, settings: Settings, **more: Any) -> None:
        key = [rule, self.name, *map(file_name, names)]
        _add(self.plan, key, f"{self.name}: {title}", settings, **more)

    def add_all(self) -> None:
        checked, config = self.checked, self.config
        self.add("read", [], "reading the data", self.reading | self.reader, threads=self.threads)
        attributes = config.plain("id", "show_ids", "covariates", "design")
        self.add(
            "attributes",
            [],
            "reading ids",
            self.reading | attributes | self.reader,
            threads=self.threads,
        )
        for distance in checked.distances:
            self.add_distance(distance)
        self.add_choice()
        validation = self.add_validation()
        parts = config.parts() | ({"validation": REPORT_PART} if config.validation else {})
        for name, part in parts.items():
            settings = part.settings | {"module": part.module, "seed": self.study.seed}
            settings["figures"] = sorted(set(self.study.figures))
            more = {
                "attributes": part.needs_attributes,
                "threads": self.threads if part.is_heavy else 1,
            }
            self.add("section", [name], f"drawing the {name}", settings, **more)
        self.add("export", [], "writing the memberships", self.provenance(), attributes=True)
        self.add_typology()
        self.add("report", [], "writing the report", self.provenance() | self.frame())
        pairs = [(name, each) for name, algorithms in checked.pairs.items() for each in algorithms]
        self.plan.datasets[self.name] = {
            "rows": checked.size.rows,
            "distinct": checked.size.distinct,
            "algorithms": [each.name for each in checked.algorithms],
            "solutions": sum(len(checked.ks_of(algorithm)) for _, algorithm in pairs),
            "distances": [file_name(each.name) for each in checked.distances],
            "runs": ["/".join(map(file_name, pair)) for pair in pairs],
            "parts": list(parts),
            **validation,
        }

    def add_validation(self) -> dict[str, Any]:
        """Add the jobs that test the typology, and return what the rules must know of them."""
        nulls = null_jobs(self.checked, self.study.seed)
        for number, settings in nulls.items():
            title = f"null models, part {number} of {len(nulls)}"
            self.add("nulls", [number], title, settings)
        if resampling := stability_job(self.checked, self.study.seed):
            self.add(
                "stability",
                [],
                "resampling the cases",
                resampling,
                attributes=bool(self.config.design),
            )
        return {"nulls": list(nulls), "stability": bool(resampling)}

    def add_distance(self, distance: Variant) -> None:
        settings = {
            "module": self.config.comparer,
            "name": distance.name,
            "method": distance.method,
            "options": dict(sorted(distance.options.items())),
            "matrix": distance.name in self.checked.matrix_bytes,
        }
        title = f"distances, {distance.name}"
        self.add("distances", [distance.name], title, settings, threads=self.threads)
        for algorithm in self.checked.algorithms:
            if algorithm.name in self.checked.pairs[distance.name]:
                self.add_run(distance, algorithm)

    def add_run(self, distance: Variant, algorithm: Variant) -> None:
        options = dict(sorted(algorithm.options.items()))
        settings: Settings = {"distance": distance.name, "algorithm": algorithm.name}
        settings |= {"method": algorithm.method, "options": options}
        if algorithm.method == "given":
            settings |= self.reader | {"reading": self.reading}
        else:
            settings["ks"] = self.checked.ks
            if "seed" in options_of(ALGORITHMS[algorithm.method].run):
                options["seed"] = self.study.seed
        if distance.name not in self.checked.matrix_bytes:
            settings["seed"] = self.study.seed
        names, title = [distance.name, algorithm.name], f"{algorithm.name} on {distance.name}"
        self.add("cluster", names, title, settings, threads=self.threads)

    def add_choice(self) -> None:
        config = self.config
        settings = {
            "module": f"{config.home}.naming",
            "candidates": self.checked.candidates,
            "k": config.choose.fixed_k,
            "names": config.choose.names,
            "seed": self.study.seed,
        }
        more = {"attributes": config.names_from_ids, "threads": self.threads}
        self.add("choose", [], "choosing a solution", settings | config.display(), **more)

    def add_typology(self) -> None:
        settings = self.provenance() | {
            "module": f"{self.config.home}.reuse",
            "reading": self.checked.reading | self.config.plain("id"),
            "distances": {
                each.name: {"method": each.method, "options": each.options}
                for each in self.checked.distances
            },
        }
        more = {"attributes": True, "threads": self.threads}
        self.add("typology", [], "storing the typology", settings, **more)

    def provenance(self) -> Settings:
        return {
            "dataset": self.name,
            "title": self.config.title or self.study.title,
            "kind": self.config.kind,
            "file": Path(self.checked.reading["path"]).name,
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
