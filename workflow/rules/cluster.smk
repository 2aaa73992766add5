rule cluster:
    """Run one algorithm on one distance for every k, and measure each solution."""
    input:
        sample=DATASET + "/sample.npz",
        matrix=DATASET + "/distances/{distance}.npy",
        record=DATASET + "/distances/{distance}.npz",
        batches=pieces("cluster", DATASET + "/batches/{distance}/{algorithm}/{piece}.npz"),
    output:
        solutions=DATASET + "/runs/{distance}/{algorithm}.npz",
    log:
        LOGS + "/cluster/{distance}/{algorithm}.log",
    threads: planned("cluster", "threads")
    resources:
        mem_mb=planned("cluster", "mem_mb"),
        runtime=planned("cluster", "runtime"),
    params:
        settings=planned("cluster", "settings"),
    script:
        "../scripts/cluster.py"


rule choose:
    """Keep one solution, and name its clusters."""
    input:
        sample=DATASET + "/sample.npz",
        runs=every("runs"),
        matrices=every("distances", ".npy"),
        records=every("distances"),
        nulls=every("nulls"),
        attributes=attributes_for("choose"),
    output:
        choice=DATASET + "/choice.npz",
    log:
        LOGS + "/choose.log",
    threads: planned("choose", "threads")
    resources:
        mem_mb=planned("choose", "mem_mb"),
        runtime=planned("choose", "runtime"),
    params:
        settings=planned("choose", "settings"),
    script:
        "../scripts/choose.py"
