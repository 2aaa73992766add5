# Draw the figures and tables of one part of the report.
use rule distances as section with:
    input:
        unpack(STUDY.inputs("section")),
    output:
        STUDY.work("section"),
    log:
        STUDY.log("section"),


# Write the results that other programs read.
use rule distances as export with:
    input:
        unpack(STUDY.inputs("export")),
    output:
        **STUDY.published("export"),
    log:
        STUDY.log("export"),


# Put the sections into one page, and write the workbook and each figure and table as a file.
use rule distances as report with:
    input:
        unpack(STUDY.inputs("report")),
    output:
        page=report(STUDY.published("report")["report"], category="{dataset}"),
        workbook=STUDY.published("report")["tables"],
    log:
        STUDY.log("report"),


# List the datasets with their chosen solutions.
use rule distances as index with:
    input:
        unpack(STUDY.inputs("index")),
    output:
        **STUDY.published("index"),
    log:
        STUDY.log("index"),
