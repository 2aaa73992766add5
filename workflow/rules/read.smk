rule read:
    """Read the cases, and pool the identical ones."""
    output:
        sample=DATASET + "/sample.npz",
    log:
        LOGS + "/read.log",
    params:
        settings=settings_for("read"),
    script:
        "../scripts/read.py"


rule attributes:
    """Read the ids and covariates apart, so that changing them recomputes no distance."""
    output:
        attributes=DATASET + "/attributes.npz",
    log:
        LOGS + "/attributes.log",
    params:
        settings=settings_for("attributes"),
    script:
        "../scripts/attributes.py"
