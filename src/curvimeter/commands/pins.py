"""Pin a study to the package versions and hub revisions that made its results."""

import re
from pathlib import Path

from curvimeter.commands.layout import editable_yaml
from curvimeter.io.hub_repository import is_commit
from curvimeter.io.results import replacing
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.pipeline.params_file import PARAMS_FILE
from curvimeter.pipeline.revisions import known_commits
from curvimeter.pipeline.starting import fix_revisions
from curvimeter.report.sections import provenance_of
from curvimeter.report.stages.report import Provenance
from curvimeter.studies.parameters import load_params

ENVIRONMENT_FILES = (Path("envs/requirements.txt"), Path("envs/conda.yaml"))


def pin_study() -> list[str]:
    """Rewrite `params.yaml` and `envs/`. Returns a line for each change."""
    jobs = all_jobs(load_params()).values()
    fix_revisions(jobs)
    asked = (own for job in jobs if not job.needs.revision for _, own in job.repositories())
    new = {own.name: known_commits()[str(own)] for own in asked if not is_commit(own.revision)}
    # Before any run, the versions are those that it would use.
    last_run = Path(Provenance.file.path)
    provenance = Provenance.load(last_run) if last_run.exists() else provenance_of([])
    yaml = editable_yaml()
    params = yaml.load(PARAMS_FILE)
    pinned = params.get("revisions") or {}
    changes = [f"{PARAMS_FILE}: {name} at {commit}" for name, commit in new.items()]
    if new:
        params["revisions"] = {**pinned, **new}
        with replacing(PARAMS_FILE) as temporary:
            yaml.dump(params, temporary)
    for path in filter(Path.exists, ENVIRONMENT_FILES):
        text = path.read_text()
        for name, version in provenance.packages.items():
            release = version.partition("+")[0]  # a build tag such as +cpu is the machine's
            pin = rf"(?im)^([ -]*{re.escape(name)}==)\S+"
            before, text = text, re.sub(pin, rf"\g<1>{release}", text)
            changes += [f"{path}: {name}=={release}"] * (text != before)
        with replacing(path) as temporary:
            temporary.write_text(text)
    return changes
