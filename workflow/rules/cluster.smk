rule cluster:
    """Run one algorithm on one distance for every k, and measure each solution."""
    input:
        sample=DATASET + "/sample.npz",
        matrix=DATASET + "/distances/{distance}.npy",
        record=DATASET + "/distances/{distance}.npz",
    output:
        solutions=DATASET + "/runs/{distance}/{algorithm}.npz",
    log:
        LOGS + "/cluster/{distance}/{algorithm}.log",
    threads: threads_for("cluster")
    params:
        settings=settings_for("cluster"),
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
    threads: threads_for("choose")
    params:
        settings=settings_for("choose"),
    script:
        "../scripts/choose.py"
