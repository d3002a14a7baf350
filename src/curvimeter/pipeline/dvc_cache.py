"""A study's DVC cache, which holds each finished file under its MD5 hash."""

import shutil
from functools import cache
from pathlib import Path

from curvimeter.io.results import replacing
from curvimeter.publishing.publication import in_a_store


def in_cache(study: Path, md5: str) -> Path:
    return _folder(study.absolute()) / in_a_store(md5)


def keep(study: Path, file: Path, md5: str) -> None:
    """Copy the file into the cache, unless it is there."""
    if not in_cache(study, md5).exists():
        with replacing(in_cache(study, md5)) as temporary:
            shutil.copyfile(file, temporary)
            temporary.chmod(0o444)


def check_out(study: Path, file: Path, md5: str, path: str) -> None:
    """Copy the file to `path` in the study, and into the cache, as `dvc pull` would."""
    keep(study, file, md5)
    with replacing(study / path) as temporary:
        shutil.copyfile(file, temporary)


@cache
def _folder(study: Path) -> Path:
    from dvc.config import Config

    return Path(Config(str(study / ".dvc"))["cache"].get("dir") or study / ".dvc" / "cache")
