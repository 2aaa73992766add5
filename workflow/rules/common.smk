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


def every(folder, suffix=".npz"):
    """List a dataset's files of `distances`, of `runs`, of `nulls` or of `parts`."""
    return lambda wildcards: [
        f"{WORK}/{wildcards.dataset}/{folder}/{name}{suffix}"
        for name in PLAN.datasets[wildcards.dataset][folder]
    ]


def attributes_for(rule):
    """The ids and covariates, for the jobs that read them."""
    return lambda wildcards: (
        [f"{WORK}/{wildcards.dataset}/attributes.npz"]
        if PLAN.job(rule, wildcards).get("attributes")
        else []
    )
