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
    priority: 1  # the longest of the last jobs
    threads: planned("section", "threads")
    resources:
        mem_mb=planned("section", "mem_mb"),
        runtime=planned("section", "runtime"),
    params:
        settings=planned("section", "settings"),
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
    threads: planned("export", "threads")
    resources:
        mem_mb=planned("export", "mem_mb"),
        runtime=planned("export", "runtime"),
    params:
        settings=planned("export", "settings"),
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
        reuse=DATASET + "/reuse.npz",
    output:
        page="{dataset}/report.html",
    log:
        LOGS + "/report.log",
    threads: planned("report", "threads")
    resources:
        mem_mb=planned("report", "mem_mb"),
        runtime=planned("report", "runtime"),
    params:
        settings=planned("report", "settings"),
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
    threads: planned("index", "threads")
    resources:
        mem_mb=planned("index", "mem_mb"),
        runtime=planned("index", "runtime"),
    params:
        settings=planned("index", "settings"),
    script:
        "../scripts/index.py"
