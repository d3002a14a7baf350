# Both experiments, from text to results/report.html. Settings are in params.yaml.
# The rules come with the installed curvimeter, from its workflow/rules.

from curvimeter.stages import SNAKEFILE


include: SNAKEFILE


rule all:
    default_target: True
    input:
        study.everything(),


# Add your own rules below this line. `curvimeter upgrade` keeps them.
