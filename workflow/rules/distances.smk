rule block:
    """Compute some columns of a large matrix."""
    input:
        sample=DATASET + "/sample.npz",
    output:
        block=temp(DATASET + "/blocks/{distance}/{piece}.npy"),
    log:
        LOGS + "/block/{distance}/{piece}.log",
    threads: threads_for("block")
    params:
        settings=settings_for("block"),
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
    threads: threads_for("distances")
    params:
        settings=settings_for("distances"),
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
    threads: threads_for("batch")
    params:
        settings=settings_for("batch"),
    script:
        "../scripts/batch.py"
