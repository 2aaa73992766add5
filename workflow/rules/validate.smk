def stability_file(wildcards):
    """The results of resampling, for the jobs that state the verdict."""
    is_wanted = wildcards.get("part") in (None, "validation")
    is_made = PLAN.datasets[wildcards.dataset]["stability"]
    return [f"{WORK}/{wildcards.dataset}/stability.npz"] if is_wanted and is_made else []


rule nulls:
    """Run the whole sweep on some datasets without types. Several jobs share the draws."""
    input:
        sample=DATASET + "/sample.npz",
    output:
        evidence=DATASET + "/nulls/{part}.npz",
    log:
        LOGS + "/nulls/{part}.log",
    params:
        settings=settings_for("nulls"),
    script:
        "../scripts/nulls.py"


rule stability:
    """Look for the chosen clusters in resamples, in halves and in other orders of the cases."""
    input:
        sample=DATASET + "/sample.npz",
        choice=DATASET + "/choice.npz",
    output:
        stability=DATASET + "/stability.npz",
    log:
        LOGS + "/stability.log",
    priority: 1  # a part of the report waits for it
    params:
        settings=settings_for("stability"),
    script:
        "../scripts/stability.py"
