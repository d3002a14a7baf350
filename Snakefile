# Both experiments, from text to results/report.html. Settings are in params.yaml.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/uncertainty.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        study.everything(),


onstart:
    study.start()


onsuccess:
    study.finish()
    study.print_headlines_last()


onerror:
    study.finish()
