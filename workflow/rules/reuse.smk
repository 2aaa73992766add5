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
    threads: threads_for("typology")
    params:
        settings=settings_for("typology"),
    script:
        "../scripts/typology.py"
