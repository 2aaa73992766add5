# Run the whole sweep on some datasets without types. Several jobs share the draws.
use rule distances as nulls with:
    input:
        unpack(STUDY.inputs("nulls")),
    output:
        STUDY.work("nulls"),
    log:
        STUDY.log("nulls"),


# Put those draws together.
use rule distances as evidence with:
    input:
        unpack(STUDY.inputs("evidence")),
    output:
        STUDY.work("evidence"),
    log:
        STUDY.log("evidence"),


# Look for the chosen clusters in resamples, in halves and in other orders of the cases.
use rule distances as stability with:
    input:
        unpack(STUDY.inputs("stability")),
    output:
        STUDY.work("stability"),
    log:
        STUDY.log("stability"),
    priority: 1  # a part of the report waits for it
