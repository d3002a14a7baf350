# Data inputs are `ancient` because receipts, not modification times, say what is stale:
# `study.freshness` gives a rule the inputs that make it run. See docs/architecture.md.
import atexit
from pathlib import Path

from snakemake.utils import min_version

from curvimeter.errors import InputError, exit_on_bad_input
from curvimeter.pipeline.snakemake_adapter import Study, literal
from curvimeter.stages import all_jobs, checked_jobs, close_snakemake, load_params

min_version("9.1")

with exit_on_bad_input():
    if config:
        raise InputError("--config and --configfile are not read. Edit params.yaml.")
    jobs = checked_jobs() if workflow.is_main_process else all_jobs(load_params())
    study = Study(jobs, workflow.is_main_process)

DEPLOYED = bool(workflow.deployment_settings.deployment_method)
ENVIRONMENT = literal(Path("envs/conda.yaml").absolute())

shell.prefix(study.shell_prefix(DEPLOYED))
# After Snakemake's last lines, and also when nothing ran, which `onsuccess` would miss.
if workflow.is_main_process:
    atexit.register(lambda: workflow.execution_settings and not workflow.dryrun and close_snakemake(jobs))


wildcard_constraints:
    **{axis: "|".join(keys) or "(?!)" for axis, keys in study.keys.items()},
    part=r"\d+-of-\d+",


include: "corpus.smk"
include: "uncertainty.smk"
include: "representations.smk"
include: "graphs.smk"
include: "report.smk"


rule all:
    default_target: True
    input:
        study.everything(),


rule published_chain:
    """The published steps and exact curvature for every corpus, without the controls."""
    input:
        expand([*rules.curvature.output, *rules.histogram.output], corpus=study.keys["corpus"]),


# Targets such as train_main and probe_real_geodesic.
for branch_name in study.keys["branch"]:
    for step in ("train", "eval", "probe"):

        rule:
            name:
                f"{step}_{branch_name}"
            input:
                expand(getattr(rules, step).output, branch=branch_name),


onstart:
    study.start()


onsuccess:
    study.finish()


onerror:
    study.finish()
