rule distances:
    """Compute one distance between all distinct cases."""
    input:
        sample=DATASET + "/sample.npz",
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
