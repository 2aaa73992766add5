rule block:
    """Compute some columns of a large matrix."""
    input:
        sample=DATASET + "/sample.npz",
    output:
        block=temp(DATASET + "/blocks/{distance}/{piece}.npy"),
    log:
        LOGS + "/block/{distance}/{piece}.log",
    threads: planned("block", "threads")
    resources:
        mem_mb=planned("block", "mem_mb"),
        runtime=planned("block", "runtime"),
    params:
        settings=planned("block", "settings"),
    script:
        "../scripts/block.py"


rule distances:
    """Compute one distance between all distinct cases."""
    input:
        sample=DATASET + "/sample.npz",
        blocks=pieces("distances", DATASET + "/blocks/{distance}/{piece}.npy"),
    output:
        matrix=DATASET + "/distances/{distance}.npy",
        record=DATASET + "/distances/{distance}.npz",
    log:
        LOGS + "/distances/{distance}.log",
    threads: planned("distances", "threads")
    resources:
        mem_mb=planned("distances", "mem_mb"),
        runtime=planned("distances", "runtime"),
    params:
        settings=planned("distances", "settings"),
    script:
        "../scripts/distances.py"


rule batch:
    """Run PAM on some of CLARA's samples."""
    input:
        sample=DATASET + "/sample.npz",
        matrix=DATASET + "/distances/{distance}.npy",
        record=DATASET + "/distances/{distance}.npz",
    output:
        medoids=DATASET + "/batches/{distance}/{algorithm}/{piece}.npz",
    log:
        LOGS + "/batch/{distance}/{algorithm}/{piece}.log",
    threads: planned("batch", "threads")
    resources:
        mem_mb=planned("batch", "mem_mb"),
        runtime=planned("batch", "runtime"),
    params:
        settings=planned("batch", "settings"),
    script:
        "../scripts/batch.py"
