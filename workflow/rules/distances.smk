# Compute one distance between all distinct cases. Every other rule runs its jobs as this one does.
rule distances:
    input:
        unpack(STUDY.inputs("distances")),
    output:
        STUDY.work("distances"),
    log:
        STUDY.log("distances"),
    threads: STUDY.planned("threads")
    resources:
        mem_mb=STUDY.planned("mem_mb"),
        runtime=STUDY.planned("runtime"),
    params:
        python=sys.executable,
        script=STUDY.script,
        results=lambda _: str(STUDY.output),
        recipe=STUDY.planned("recipe"),
    shell:
        "{params.python:q} {params.script:q} {params.results:q} {params.recipe:q} {threads} {log:q}"


# Compute some columns of a large matrix.
use rule distances as block with:
    input:
        unpack(STUDY.inputs("block")),
    output:
        temp(STUDY.work("block")),
    log:
        STUDY.log("block"),
