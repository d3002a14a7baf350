"""A model's or data set's files on the Hugging Face hub, all at one commit."""

import errno
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from curvimeter.errors import InputError, first_line
from curvimeter.io.paths import expanded

# A download says which commit it is from, and offline so does the cache. A repository has one of:
_USUAL_FILES = {
    "model": ("config.json", "tokenizer.json", "README.md", ".gitattributes"),
    "dataset": ("README.md", ".gitattributes"),
}
_BUSY = 429, 500, 502, 503, 504
_WAITS, _PATIENCE = (1, 2, 4, 8), 20  # seconds
Result = TypeVar("Result")


class HubUnreachableError(InputError):
    """The fault is the network's or the hub's, and the same input may work later."""


def is_commit(revision: str | None) -> bool:
    return re.fullmatch(r"[0-9a-f]{40}", revision or "") is not None


def without_telemetry() -> None:
    """Unless the user has set the variable. The hub's client may have read it already."""
    from huggingface_hub import constants

    if "HF_HUB_DISABLE_TELEMETRY" not in os.environ:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        constants.HF_HUB_DISABLE_TELEMETRY = True


@dataclass(frozen=True)
class Repository:
    name: str
    revision: str | None = None
    kind: Literal["model", "dataset"] = "model"

    def __str__(self) -> str:
        return f"{'datasets/' * (self.kind == 'dataset')}{self.name}@{self.revision or 'main'}"

    @property
    def commit(self) -> str:
        """A branch can move, so a process asks once."""
        return str(self.revision) if is_commit(self.revision) else _commit_of(self)

    def find(self, filename: str) -> Path | None:
        """The file's place on disk, downloaded if need be; None if there is no such file."""
        return self._download(filename, self.commit)

    def cached(self, filename: str) -> Path | None:
        """It asks no server."""
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(
            self.name, filename, revision=self.revision, repo_type=self.kind
        )
        return Path(found) if isinstance(found, str) else None

    def filenames(self) -> list[str]:
        from huggingface_hub import HfApi

        commit = self.commit
        try:
            return _patiently(
                lambda: HfApi().list_repo_files(self.name, revision=commit, repo_type=self.kind)
            )
        except Exception as error:
            raise self._explained(error, "the list of files") from error

    def _download(self, filename: str, revision: str | None) -> Path | None:
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        place: dict[str, Any] = {"revision": revision, "repo_type": self.kind}
        try:
            return Path(_patiently(lambda: hf_hub_download(self.name, filename, **place)))
        except Exception as error:  # the hub client raises from several unrelated families
            unreachable = isinstance(error, errors.LocalEntryNotFoundError)
            if isinstance(error, errors.EntryNotFoundError) and not unreachable:
                return None
            if unreachable:
                cached = try_to_load_from_cache(self.name, filename, **place)
                if cached is not None and not isinstance(cached, str):  # known to be absent
                    return None
            raise self._explained(error, filename) from error

    def _explained(self, error: Exception, wanted: str) -> InputError:
        from huggingface_hub import errors

        name, noun = self.name, "model" if self.kind == "model" else "data set"
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EROFS, errno.EACCES):
            return InputError(
                f"cannot store {name} in the hub's cache ({first_line(error)}). "
                "Make room there, or set HF_HOME to another folder."
            )
        if isinstance(error, errors.HFValidationError):
            return InputError(f"{name} is no folder, and no name on the hub.")
        if isinstance(error, errors.RevisionNotFoundError):
            return InputError(f"the hub has no revision {self.revision} of {name}. Correct it.")
        if isinstance(error, errors.GatedRepoError):
            return InputError(
                f"{name} is gated on the hub. Accept its terms on its page there, then "
                "log in with `hf auth login` or set HF_TOKEN."
            )
        if isinstance(error, errors.RepositoryNotFoundError):
            return InputError(
                f"cannot fetch {name}: it is no folder, and the hub shows no such {noun}. "
                "Check the name, or if it is private, log in with `hf auth login`."
            )
        if (status := _status(error)) in _BUSY:
            return HubUnreachableError(
                f"the hub is busy or down (HTTP {status}), and gave no {wanted} of {name} in "
                "several tries. Try again later."
            )
        if "/" in name and expanded(name).parent.is_dir():
            return InputError(
                f"the {noun} folder {name} does not exist, and the hub gives no such {noun}. "
                "Correct the path."
            )
        fetch = ", or run `curvimeter fetch` where there is a network" * (self.kind == "model")
        return HubUnreachableError(
            f"cannot fetch {wanted} of {name} from the hub ({first_line(error)}). "
            f"Check the name and the network, or name a local folder{fetch}."
        )


@cache
def _commit_of(repository: Repository) -> str:
    for filename in _USUAL_FILES[repository.kind]:
        if path := repository._download(filename, repository.revision):
            return path.parent.name  # the cache has a folder for each commit
    raise InputError(
        f"{repository.name} has no {_USUAL_FILES[repository.kind][0]}. Choose another."
    )


def _patiently(request: Callable[[], Result]) -> Result:
    """Which requests the hub's client repeats depends on its version."""
    without_telemetry()
    deadline = time.monotonic() + _PATIENCE
    for wait in _WAITS:
        try:
            return request()
        except Exception as error:
            is_busy = _status(error) in _BUSY and time.monotonic() < deadline
            # urllib3's name for a dropped connection, inside the error of a client before 1.0.
            was_dropped = any(type(own).__name__ == "ProtocolError" for own in error.args)
            if not (is_busy or was_dropped):
                raise
        time.sleep(wait)
    return request()


def _status(error: BaseException) -> int | None:
    """Of the response that caused it."""
    responses = (getattr(own, "response", None) for own in (error, error.__cause__))
    return next((own.status_code for own in responses if own is not None), None)
