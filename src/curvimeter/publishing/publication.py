"""What a published study holds. `publication.json` lists it, and is trusted no more than the rest.

The files of `BESIDE_THE_STORE` lie at the top under their own names. All others are in `store/`,
which is a DVC remote, under their MD5 hashes.
"""

import json
from pathlib import Path, PurePosixPath
from typing import Annotated, Self

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from curvimeter import limits
from curvimeter.errors import InputError
from curvimeter.io.results import check_version

INDEX = "publication.json"
STORE = "store"
PARAMS, LOCK, REVISIONS = BESIDE_THE_STORE = "params.yaml", "dvc.lock", "revisions.json"
_FOLDERS = "results", "data", "models"
# What Python would import, or DVC would take for stages to run.
_RUNNABLE = ".py", ".pyc", ".pyw", ".so", ".pth", ".dvc", "dvc.yaml", "dvc.lock", "dvcfile"
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Held(BaseModel):
    """One file that can be fetched."""

    md5: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    sha256: Sha256
    size: NonNegativeInt
    large: bool = False  # a light pull leaves it out


class Publication(BaseModel):
    format_version: int = 1
    release: Annotated[str, Field(pattern=r"^[\w.+-]{1,40}$")]  # of curvimeter
    files: dict[str, Held]  # by path in the study
    left_out: dict[str, Sha256]  # results that the study has and its publication lacks

    @classmethod
    def load(cls, path: Path, source: str) -> Self:
        """Read and check the index of `source`."""
        place = f"{INDEX} of {source}"
        try:
            content = json.loads(path.read_bytes())
            check_version(content["format_version"], Path(INDEX))
            publication = cls.model_validate(content)
        except InputError:
            raise
        except (ValidationError, ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(
                f"{place} is damaged, or is not as `curvimeter publish` writes it."
            ) from error
        publication._check(place)
        return publication

    def _check(self, place: str) -> None:
        size = sum(file.size for file in self.files.values())
        if size > limits.PUBLICATION_BYTES or len(self.files) > limits.PUBLICATION_FILES:
            raise InputError(f"{place} passes the limit of 64 GiB or 100,000 files.")
        for name in PARAMS, LOCK:
            if name not in self.files or self.files[name].size > limits.INDEX_BYTES:
                raise InputError(f"{place} lists no usable {name}.")
        for path in [*self.files, *self.left_out]:
            if cause := why_refused(path):
                raise InputError(f"{place} lists {path!r:.200}, which {cause}.")
            if any(str(folder) in self.files for folder in PurePosixPath(path).parents):
                raise InputError(f"{place} lists {path!r:.200}, which lies inside another file.")


def why_refused(path: str) -> str | None:
    """Why a file may not travel in a publication, if it may not. The cause follows "which".

    >>> why_refused("results/metrics.json"), why_refused("results/../Snakefile")
    (None, 'leaves its folder')
    >>> why_refused("data/__init__.py")
    'Python or DVC could run'
    """
    if path in BESIDE_THE_STORE:
        return None
    parts = path.split("/")
    if ".." in parts or path.startswith("/") or "\\" in path:
        return "leaves its folder"
    if parts[0] not in _FOLDERS or len(parts) == 1:
        return "lies outside results/, data/ and models/"
    if not path.isprintable() or any(not part or part[0] == "." for part in parts):
        return "is hidden, or is no usable name"
    if path.lower().endswith(_RUNNABLE):
        return "Python or DVC could run"
    return None


def in_a_store(md5: str) -> str:
    """A file's place in a DVC remote or cache, as "Structure of the cache directory" has it."""
    return f"files/md5/{md5[:2]}/{md5[2:]}"


def published_path(path: str, file: Held) -> str:
    """Where the study's file `path` lies in the published folder."""
    return path if path in BESIDE_THE_STORE else f"{STORE}/{in_a_store(file.md5)}"


def in_units(size: float) -> str:
    """
    >>> in_units(900), in_units(3_140_000), in_units(2e10)
    ('1 kB', '3.1 MB', '20.0 GB')
    """
    if size < 1e6:
        return f"{size / 1e3:.0f} kB"
    return f"{size / 1e6:.1f} MB" if size < 1e9 else f"{size / 1e9:.1f} GB"
