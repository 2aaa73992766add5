# Each rule schedules one stage of analysis_lib/pipeline/steps.py. A job's recipe says what it does,
# and its name ends in a digest of its settings, data and code, so no output can go stale.

from analysis_lib.study.execution.workflow import Study, stop_at_any_signal

STUDY = Study(workflow, config)


wildcard_constraints:
    dataset=STUDY.datasets,
    job=r"[^/.]+\.[0-9a-f]+",


if not STUDY.is_module:

    onstart:
        stop_at_any_signal()
