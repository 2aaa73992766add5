# The study's plan, and how rules look things up in it. All paths are within the output folder.

import sys
from pathlib import Path

from analysis_lib.errors import InputError
from analysis_lib.study.command.flags import request_of
from analysis_lib.study.output import check_output, prepare_output
from analysis_lib.study.ownership import RESULT_FILES
from analysis_lib.study.planning.plan import WORK, Plan, plan_study

if "plan" in config:  # `typologia run` has made it
    PLAN = Plan.load(config["plan"])
else:
    overrides = dict(workflow.config_settings.config)
    output = Path(str(overrides.pop("output", "results"))).resolve()
    studies = workflow.overwrite_configfiles or [Path(workflow.basedir) / "config/config.yaml"]
    is_locked = any((output / ".snakemake/locks").glob("*"))  # Snakemake will then refuse
    starts = workflow.is_main_process and request_of(sys.argv[1:]).runs_jobs and not is_locked
    try:
        PLAN = plan_study(Path(studies[-1]), output, overrides)
        if starts:
            check_output(PLAN, output, is_local=not workflow.non_local_exec)
    except InputError as error:
        sys.exit(str(error))
    if starts:
        PLAN.save(output)
        prepare_output(PLAN, output)

    workdir: output


DATASET = WORK + "/{dataset}"
LOGS = DATASET + "/logs"


wildcard_constraints:
    dataset=r"[^/.][^/]*",
    distance="[^/.]+",
    algorithm="[^/.]+",
    part="[^/.]+",
    piece=r"\d+",


def planned(rule, what):
    """A job's `settings`, `threads`, `mem_mb` or `runtime`."""
    return lambda wildcards: PLAN.job(rule, wildcards)[what]


def pieces(rule, pattern):
    """List the files of the jobs into which a large job is split, if it is."""
    return lambda wildcards: expand(
        pattern, piece=range(PLAN.job(rule, wildcards).get("pieces", 0)), **wildcards
    )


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
