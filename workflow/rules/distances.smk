# Compute one distance between all distinct cases. Every other rule runs its jobs as this one does.
rule distances:
    input:
        unpack(STUDY.inputs("distances")),
    output:
        STUDY.work("distances"),
    log:
        STUDY.log("distances"),
    priority: STUDY.planned("priority")
    threads: STUDY.planned("threads")
    resources:
        mem_mb=STUDY.planned("mem_mb"),
        runtime=STUDY.planned("runtime"),
    params:
        command=STUDY.planned("command"),
    shell:
        "{params.command} {threads} {resources.mem_mb}"


# Compute some columns of a large matrix.
use rule distances as block with:
    input:
        unpack(STUDY.inputs("block")),
    output:
        temp(STUDY.work("block")),
    log:
        STUDY.log("block"),
