# Typologia: from one YAML file to a typology and its report.
#
#     snakemake --cores all [--configfile study.yaml] [--config output=DIR]


include: "workflow/rules/common.smk"
include: "workflow/rules/distances.smk"
include: "workflow/rules/cluster.smk"
include: "workflow/rules/validate.smk"
include: "workflow/rules/relate.smk"
include: "workflow/rules/report.smk"


rule all:
    input:
        STUDY.targets(),
    localrule: True
