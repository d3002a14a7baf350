"""Pin a study to the hub revisions and package versions that made its results."""

import re
from pathlib import Path

from curvimeter.commands.layout import editable_yaml
from curvimeter.io.hub_repository import is_commit
from curvimeter.io.results import replacing
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.pipeline.params_file import PARAMS_FILE
from curvimeter.pipeline.revisions import known_commits
from curvimeter.pipeline.starting import fix_revisions
from curvimeter.report.provenance import Provenance
from curvimeter.study.parameters import load_params

ENVIRONMENT_FILES = (Path("envs/requirements.txt"), Path("envs/conda.yaml"))


def pin_revisions() -> list[str]:
    """Add to `revisions` in `params.yaml`. Returns a line for each change."""
    jobs = all_jobs(load_params()).values()
    fix_revisions(jobs)
    commits = {}
    for job in jobs:
        for _, repository in job.repositories():
            # A job with a revision of its own measures one checkpoint among several.
            if not (job.needs.revision or is_commit(repository.revision)):
                commits[repository.name] = known_commits()[str(repository)]
    if commits:
        yaml = editable_yaml()
        params = yaml.load(PARAMS_FILE)
        params["revisions"] = {**(params.get("revisions") or {}), **commits}
        with replacing(PARAMS_FILE) as temporary:
            yaml.dump(params, temporary)
    return [f"{PARAMS_FILE}: {name} at {commit}" for name, commit in commits.items()]


def pin_packages() -> list[str]:
    """Rewrite `envs/` to the last run's versions, or before any run to those installed here."""
    last_run = Path(Provenance.file.path)
    provenance = Provenance.load(last_run) if last_run.exists() else Provenance.here({})
    changes = []
    for path in filter(Path.exists, ENVIRONMENT_FILES):
        text = path.read_text()
        for name, version in provenance.packages.items():
            release = version.partition("+")[0]  # a build tag such as +cpu is the machine's
            pinned = re.sub(rf"(?im)^([ -]*{re.escape(name)}==)\S+", rf"\g<1>{release}", text)
            if pinned != text:
                changes.append(f"{path}: {name}=={release}")
            text = pinned
        with replacing(path) as temporary:
            temporary.write_text(text)
    return changes
