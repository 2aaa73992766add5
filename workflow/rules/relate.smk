# Regress membership and the outcomes, and again on halves that are clustered anew.
use rule distances as models with:
    input:
        unpack(STUDY.inputs("models")),
    output:
        STUDY.work("models"),
    log:
        STUDY.log("models"),


# Compare the groups' shares of the clusters, and cluster each group alone.
use rule distances as groups with:
    input:
        unpack(STUDY.inputs("groups")),
    output:
        STUDY.work("groups"),
    log:
        STUDY.log("groups"),
