# Receipts decide when these rules run, not modification times. See docs/architecture.md.
from pathlib import Path

from snakemake.utils import min_version

from curvimeter.errors import InputError, exit_on_bad_input
from curvimeter.pipeline.snakemake_adapter import Study, literal
from curvimeter.pipeline.snakemake_dag import attach
from curvimeter.stages import all_jobs, checked_jobs, load_params, print_headlines

min_version("9.6")

with exit_on_bad_input():
    if workflow.is_main_process:
        study = Study(checked_jobs(on_request=True), main_process=True)
    else:
        study = Study(all_jobs(load_params(), on_request=True), main_process=False)
    for key in sorted(config.keys() & dict(study.params).keys()):
        raise InputError(f"{key} is not read from --config or --configfile. Edit params.yaml.")

attach(workflow, study, print_headlines)
ENVIRONMENT = literal(Path("envs/conda.yaml").absolute())
shell.prefix(study.shell_prefix(bool(workflow.deployment_settings.deployment_method)))


include: "stages.smk"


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
