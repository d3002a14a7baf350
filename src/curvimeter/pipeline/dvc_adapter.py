"""What DVC needs: fingerprints to depend on, and a lock file that knows of Snakemake's jobs.

A job is one run of a stage, such as `train@main`. Its *fingerprint* is a file with a hash of its
parameters, code and sources, so that DVC sees when those change. `dvc.yaml` has two extra stages
that are not jobs: `fingerprints` runs first and writes those files, and `headlines` runs last and
prints the answers. A *withheld* result is one that a pulled study lacks.
"""

import json
import os
import re
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from curvimeter.errors import InputError, first_line
from curvimeter.io.results import replacing, write_if_changed
from curvimeter.pipeline import pulled, receipts, sharing
from curvimeter.pipeline.generated import placeholders
from curvimeter.pipeline.hashing import digest
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.withheld import is_withheld


def write_fingerprints(jobs: Collection[Job]) -> None:
    """Write each job's fingerprint for DVC to depend on, and remove those of former jobs."""
    _refuse_braces_in_cache_path()
    # `dvc pull` brings no empty folder, so each folder of receipts that DVC needs gets a README.
    wanted = dict.fromkeys(map(Path, placeholders()), "A receipt for each job of this stage.\n")
    for job in jobs:
        path = job.own_file("results/fingerprints", ".json")
        wanted[path] = f'"{digest(json.dumps(receipts.fingerprint(job)))}"\n'
    for path in Path("results/fingerprints").rglob("*.json"):
        # The content is checked so that a file of the user's is never removed.
        if path not in wanted and re.fullmatch(rb'"[0-9a-f]{64}"\n', path.read_bytes()):
            path.unlink()
    for path, content in wanted.items():
        write_if_changed(path, content)


def _refuse_braces_in_cache_path() -> None:
    if not re.search("[{}]", str(Path.cwd())):
        return
    from dvc.config import Config

    cache_folder = Config(".dvc")["cache"].get("dir")
    # With none set, the cache lies inside the study's folder, whose path has a brace.
    if cache_folder is None or re.search("[{}]", cache_folder):
        raise InputError(
            "DVC cannot keep its cache in a folder with braces in its path. Rename the folder, "
            "or run `dvc cache dir --local PATH` with another."
        )


def is_calling() -> bool:
    """Whether DVC started this process."""
    return "DVC_STAGE" in os.environ


def _command() -> list[str]:
    """The words of the `dvc repro` or `dvc exp run` that started this process."""
    import psutil

    # A shell or a launcher may stand between DVC and us. A process further up is unrelated.
    parents = (parent.cmdline() for parent in psutil.Process().parents()[:3])
    for words in parents:
        if "repro" in words or "exp" in words:
            return words
    return []


def is_forcing() -> bool:
    """Whether DVC was told to run stages that it would skip or restore."""
    forcing_flag = re.compile(r"-[A-Za-z]*f[A-Za-z]*|--force.*|--no-run-cache")
    return any(forcing_flag.fullmatch(word) for word in _command())


def check_allow_missing(jobs: Collection[Job]) -> None:
    """Without `--allow-missing`, fetch all that a light pull left out, or else ask for that flag.

    Otherwise DVC would delete a job's other results to make the absent one again. That takes the
    time that the pull was meant to save, or fails for lack of the private text.
    """
    words = _command()
    # DVC also accepts the flag shortened, as in `--allow` or `--allow-miss`.
    if not words or any("--allow" in word for word in words):
        return
    pulled.fetch((job, file) for job in jobs for file in job.stage.files)
    cure = "Add --allow-missing to this DVC command."
    for job in jobs:
        for file in (file for file in job.stage.files if is_withheld(job, file)):
            for _, path in receipts.absent_sources(job):
                raise InputError(
                    f"{path} is not here, and the results that hold its text were withheld. {cure}"
                )
            if pulled.is_left_out(job, file) and not is_forcing():
                raise InputError(f"the pull left out {job.path(file)}, among others. {cure}")


def push_everything(remote: str) -> int:
    """Push every result, withheld ones too. Returns how many files the remote did not have."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo, lock_repo

    try:
        with Repo(".") as repo, lock_repo(repo):
            hashes = set().union(*repo.index.used_objs().values())
            result = repo.cloud.push(hashes, remote=remote)
    except DvcException as error:
        raise InputError(f"DVC cannot push to {remote}: {first_line(error)}.") from error
    if result.failed:
        raise InputError(f"{len(result.failed)} files did not reach {remote}. Try again.")
    return len(result.transferred)


def commit_finished(jobs: Mapping[str, Job]) -> None:
    """Record each finished job in `dvc.lock`, so that `dvc repro` will not repeat it."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo, lock_repo

    done = [name for name, job in jobs.items() if receipts.holds(job)]
    if not (done and Path(".dvc").is_dir()):
        return
    all_are_done = len(done) == len(jobs)
    # The two extra stages. The last one is finished only if every job is.
    done.append("fingerprints")
    if all_are_done:
        done.append("headlines")
    try:
        write_fingerprints(jobs.values())
        with Repo(".") as repo, lock_repo(repo):
            # The same as `dvc commit -f`, but faster: that command rereads and rewrites DVC's
            # files for each stage, and this writes them once.
            stages = (stage for stage in repo.index.stages if stage.addressing in done)
            changed = [stage for stage in stages if stage.changed(allow_missing=True)]
            for stage in changed:
                stage.save(allow_missing=True)
                stage.commit(allow_missing=True)
            if changed:
                changed[0].dvcfile.dump_stages(changed, update_pipeline=False)
        sharing.allow_push_of_public_results(jobs)
    except (DvcException, InputError, OSError) as error:
        cause = first_line(error)
        print(f"The results stand, but DVC could not record them: {cause}.", file=sys.stderr)


def forget(names: Collection[str]) -> None:
    """Take jobs out of the lock file, so that `dvc push` leaves their results alone."""
    from ruamel.yaml import YAML

    lock = Path("dvc.lock")
    if lock.exists():
        content = YAML().load(lock)
        content["stages"] = {
            name: entry for name, entry in content["stages"].items() if name not in names
        }
        with replacing(lock) as temporary:
            YAML().dump(content, temporary)
