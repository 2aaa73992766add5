# Look for valleys between the clusters of every solution, and for those clusters in resamples.
use rule distances as appraise with:
    input:
        unpack(STUDY.inputs("appraise")),
    output:
        STUDY.work("appraise"),
    log:
        STUDY.log("appraise"),


# Run the whole sweep on datasets without types.
use rule distances as nulls with:
    input:
        unpack(STUDY.inputs("nulls")),
    output:
        STUDY.work("nulls"),
    log:
        STUDY.log("nulls"),


# Look for the chosen clusters in resamples, in halves and with ties broken otherwise.
use rule distances as stability with:
    input:
        unpack(STUDY.inputs("stability")),
    output:
        STUDY.work("stability"),
    log:
        STUDY.log("stability"),
