# The study's plan, and how rules look things up in it. All paths are within the output folder.

import sys
from pathlib import Path

from analysis_lib.errors import InputError
from analysis_lib.study.plan import WORK, Plan, plan_study

if "plan" in config:  # `typologia run` has made it
    PLAN = Plan.load(config["plan"])
else:
    overrides = dict(workflow.config_settings.config)
    output = Path(str(overrides.pop("output", "results"))).resolve()
    studies = workflow.overwrite_configfiles or [Path(workflow.basedir) / "config/config.yaml"]
    try:
        PLAN = plan_study(Path(studies[-1]), output, overrides)
    except InputError as error:
        sys.exit(str(error))
    PLAN.save(output)

    workdir: output


RESULT_FILES = ["report.html", "summary.json", "memberships.csv", "quality.csv"]
DATASET = WORK + "/{dataset}"
LOGS = DATASET + "/logs"


wildcard_constraints:
    dataset=r"[^/.][^/]*",
    distance="[^/.]+",
    algorithm="[^/.]+",
    part="[^/.]+",


def settings_for(rule):
    return lambda wildcards: PLAN.job(rule, wildcards)["settings"]


def threads_for(rule):
    return lambda wildcards: PLAN.job(rule, wildcards)["threads"]


def every(pattern):
    """List a dataset's files of one pattern, over its distances, algorithms or parts."""

    def files(wildcards):
        dataset = PLAN.datasets[wildcards.dataset]
        values = {key: dataset[f"{key}s"] for key in ("distance", "algorithm", "part")}
        used = {key: each for key, each in values.items() if f"{{{key}}}" in pattern}
        return expand(f"{DATASET}/{pattern}", dataset=wildcards.dataset, **used)

    return files


def attributes_if(need):
    """The ids and covariates, for the jobs of the datasets that have a certain need of them."""
    return lambda wildcards: (
        expand(DATASET + "/attributes.npz", dataset=wildcards.dataset)
        if PLAN.datasets[wildcards.dataset][need]
        else []
    )
