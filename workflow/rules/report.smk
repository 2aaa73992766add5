rule section:
    """Draw the figures and tables of one part of the report."""
    input:
        sample=DATASET + "/sample.npz",
        runs=every("runs"),
        choice=DATASET + "/choice.npz",
        nulls=every("nulls"),
        stability=stability_file,
        matrices=every("distances", ".npy"),
        records=every("distances"),
        attributes=attributes_for("section"),
    output:
        sections=DATASET + "/parts/{part}.npz",
    log:
        LOGS + "/section/{part}.log",
    threads: threads_for("section")
    params:
        settings=settings_for("section"),
    script:
        "../scripts/section.py"


rule export:
    """Write the results that other programs read."""
    input:
        sample=DATASET + "/sample.npz",
        attributes=attributes_for("export"),
        runs=every("runs"),
        choice=DATASET + "/choice.npz",
        nulls=every("nulls"),
        stability=stability_file,
    output:
        memberships="{dataset}/memberships.csv",
        quality="{dataset}/quality.csv",
        summary="{dataset}/summary.json",
        partitions="{dataset}/tables/partitions.csv",
    log:
        LOGS + "/export.log",
    params:
        settings=settings_for("export"),
    script:
        "../scripts/export.py"


rule report:
    """Put the sections into one page, and write each figure and table as a file."""
    input:
        sample=DATASET + "/sample.npz",
        runs=every("runs"),
        choice=DATASET + "/choice.npz",
        nulls=every("nulls"),
        stability=stability_file,
        matrices=every("distances", ".npy"),
        records=every("distances"),
        sections=every("parts"),
    output:
        page="{dataset}/report.html",
    log:
        LOGS + "/report.log",
    params:
        settings=settings_for("report"),
    script:
        "../scripts/report.py"


rule index:
    """List the datasets with their chosen solutions."""
    input:
        summaries=expand("{dataset}/summary.json", dataset=PLAN.datasets),
    output:
        page="index.html",
    log:
        WORK + "/index.log",
    params:
        settings=settings_for("index"),
    script:
        "../scripts/index.py"
