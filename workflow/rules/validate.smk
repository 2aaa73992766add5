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
    threads: planned("nulls", "threads")
    resources:
        mem_mb=planned("nulls", "mem_mb"),
        runtime=planned("nulls", "runtime"),
    params:
        settings=planned("nulls", "settings"),
    script:
        "../scripts/nulls.py"


rule stability:
    """Look for the chosen clusters in resamples, in halves and in other orders of the cases."""
    input:
        sample=DATASET + "/sample.npz",
        choice=DATASET + "/choice.npz",
        attributes=attributes_for("stability"),
    output:
        stability=DATASET + "/stability.npz",
    log:
        LOGS + "/stability.log",
    priority: 1  # a part of the report waits for it
    threads: planned("stability", "threads")
    resources:
        mem_mb=planned("stability", "mem_mb"),
        runtime=planned("stability", "runtime"),
    params:
        settings=planned("stability", "settings"),
    script:
        "../scripts/stability.py"
