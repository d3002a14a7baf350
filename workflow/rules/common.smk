# Data inputs are `ancient` because receipts, not modification times, say what is stale:
# `study.freshness` gives a rule the inputs that make it run. See docs/architecture.md.
import sys

from curvimeter.errors import InputError
from curvimeter.pipeline.snakemake_study import Study

try:
    if config:
        raise InputError("--config and --configfile are not read. Edit params.yaml.")
    study = Study(workflow.is_main_process)
except InputError as error:
    sys.exit(f"error: {error}")

ENVIRONMENT = "../../envs/conda.yaml"
CORPORA = list(study.params.corpora)
BRANCHES = list(study.params.branches)

shell.prefix(study.shell_prefix(bool(workflow.deployment_settings.deployment_method)))


wildcard_constraints:
    corpus="|".join(CORPORA) or "(?!)",
    branch="|".join(BRANCHES) or "(?!)",
