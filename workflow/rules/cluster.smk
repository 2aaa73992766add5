# Run PAM on some of CLARA's samples.
use rule distances as batch with:
    input:
        unpack(STUDY.inputs("batch")),
    output:
        STUDY.work("batch"),
    log:
        STUDY.log("batch"),


# Run one algorithm on one distance for every k, and measure each solution.
use rule distances as cluster with:
    input:
        unpack(STUDY.inputs("cluster")),
    output:
        STUDY.work("cluster"),
    log:
        STUDY.log("cluster"),


# Keep one solution.
use rule distances as choose with:
    input:
        unpack(STUDY.inputs("choose")),
    output:
        STUDY.work("choose"),
    log:
        STUDY.log("choose"),


# Name its clusters.
use rule distances as name with:
    input:
        unpack(STUDY.inputs("name")),
    output:
        STUDY.work("name"),
    log:
        STUDY.log("name"),


# Find the few questions that put cases back in their clusters.
use rule distances as typing with:
    input:
        unpack(STUDY.inputs("typing")),
    output:
        STUDY.work("typing"),
    log:
        STUDY.log("typing"),


# Gather all that is needed to assign new cases, and try it on the study's own.
use rule distances as typology with:
    input:
        unpack(STUDY.inputs("typology")),
    output:
        STUDY.work("typology"),
    log:
        STUDY.log("typology"),
