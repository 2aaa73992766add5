rule read:
    """Read the cases, and pool the identical ones."""
    output:
        sample=DATASET + "/sample.npz",
    log:
        LOGS + "/read.log",
    threads: planned("read", "threads")
    resources:
        mem_mb=planned("read", "mem_mb"),
        runtime=planned("read", "runtime"),
    params:
        settings=planned("read", "settings"),
    script:
        "../scripts/read.py"


rule attributes:
    """Read the ids and covariates apart, so that changing them recomputes no distance."""
    output:
        attributes=DATASET + "/attributes.npz",
    log:
        LOGS + "/attributes.log",
    threads: planned("attributes", "threads")
    resources:
        mem_mb=planned("attributes", "mem_mb"),
        runtime=planned("attributes", "runtime"),
    params:
        settings=planned("attributes", "settings"),
    script:
        "../scripts/attributes.py"
