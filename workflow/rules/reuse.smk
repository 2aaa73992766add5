rule typology:
    """Store all that is needed to assign new cases, and try it on the study's own."""
    input:
        sample=DATASET + "/sample.npz",
        attributes=attributes_for("typology"),
        runs=every("runs"),
        choice=DATASET + "/choice.npz",
        matrices=every("distances", ".npy"),
        records=every("distances"),
    output:
        typology="{dataset}/typology.json",
        closeness="{dataset}/tables/closeness.csv",
        sections=DATASET + "/reuse.npz",
    log:
        LOGS + "/typology.log",
    threads: planned("typology", "threads")
    resources:
        mem_mb=planned("typology", "mem_mb"),
        runtime=planned("typology", "runtime"),
    params:
        settings=planned("typology", "settings"),
    script:
        "../scripts/typology.py"
