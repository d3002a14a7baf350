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
_WAITS = 1, 2, 4, 8  # seconds
_PATIENCE = 20  # seconds
Result = TypeVar("Result")


class HubUnreachableError(InputError):
    """The fault is the network's or the hub's, and the same input may work later."""


def is_commit(revision: str | None) -> bool:
    return re.fullmatch(r"[0-9a-f]{40}", revision or "") is not None


def without_telemetry() -> None:
    """Turn the hub's telemetry off, unless the user has set its variable."""
    from huggingface_hub import constants

    if "HF_HUB_DISABLE_TELEMETRY" not in os.environ:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        constants.HF_HUB_DISABLE_TELEMETRY = True  # the client may have read the variable already


@dataclass(frozen=True)
class Repository:
    name: str
    revision: str | None = None
    kind: Literal["model", "dataset"] = "model"

    def __str__(self) -> str:
        prefix = "datasets/" if self.kind == "dataset" else ""
        return f"{prefix}{self.name}@{self.revision or 'main'}"

    @property
    def commit(self) -> str:
        """The commit that the revision names. A branch can move, so a process asks only once."""
        return str(self.revision) if is_commit(self.revision) else _commit_of(self)

    def find(self, filename: str) -> Path | None:
        """The file's place on disk, downloaded if need be; None if there is no such file."""
        return self._download(filename, self.commit)

    def cached(self, filename: str) -> Path | None:
        """The file's place in the hub's cache, if it is there. It asks no server."""
        from huggingface_hub import try_to_load_from_cache

        path = try_to_load_from_cache(
            self.name, filename, revision=self.revision, repo_type=self.kind
        )
        return Path(path) if isinstance(path, str) else None

    def filenames(self) -> list[str]:
        from huggingface_hub import HfApi

        commit = self.commit
        try:
            return _patiently(
                lambda: HfApi().list_repo_files(self.name, revision=commit, repo_type=self.kind)
            )
        except Exception as error:
            raise self._explained(error, wanted_in_message="the list of files") from error

    def _download(self, filename: str, revision: str | None) -> Path | None:
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        version: dict[str, Any] = {"revision": revision, "repo_type": self.kind}
        try:
            return Path(_patiently(lambda: hf_hub_download(self.name, filename, **version)))
        except Exception as error:  # the hub client raises from several unrelated families
            unreachable = isinstance(error, errors.LocalEntryNotFoundError)
            if isinstance(error, errors.EntryNotFoundError) and not unreachable:
                return None
            # A mirror may not say what it lacks. It has the commit if it gave another file of that.
            usual = (
                try_to_load_from_cache(self.name, name, **version)
                for name in _USUAL_FILES[self.kind]
            )
            if _status(error) == 404 and any(isinstance(path, str) for path in usual):
                return None
            if unreachable:
                cached = try_to_load_from_cache(self.name, filename, **version)
                if cached is not None and not isinstance(cached, str):  # known to be absent
                    return None
            raise self._explained(error, filename) from error

    def _explained(self, error: Exception, wanted_in_message: str) -> InputError:
        from huggingface_hub import errors

        name = self.name
        kind_in_message = "model" if self.kind == "model" else "data set"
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
                f"cannot fetch {name}: it is no folder, and the hub shows no such "
                f"{kind_in_message}. Check the name, or if it is private, log in with "
                "`hf auth login`."
            )
        status = _status(error)
        if status in _BUSY:
            return HubUnreachableError(
                f"the hub is busy or down (HTTP {status}), and gave no {wanted_in_message} of "
                f"{name} in several tries. Try again later."
            )
        if "/" in name and expanded(name).parent.is_dir():
            return InputError(
                f"the {kind_in_message} folder {name} does not exist, and the hub gives no such "
                f"{kind_in_message}. Correct the path."
            )
        cure = "Check the name and the network, or name a local folder"
        if self.kind == "model":
            cure += ", or run `curvimeter fetch` where there is a network"
        return HubUnreachableError(
            f"cannot fetch {wanted_in_message} of {name} from the hub ({first_line(error)}). "
            f"{cure}."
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
    """Repeat a request while the hub is busy or drops it, which not every client does itself."""
    without_telemetry()
    deadline = time.monotonic() + _PATIENCE
    for wait in _WAITS:
        try:
            return request()
        except Exception as error:
            is_busy = _status(error) in _BUSY and time.monotonic() < deadline
            # urllib3's name for a dropped connection, inside the error of a client before 1.0.
            was_dropped = any(type(argument).__name__ == "ProtocolError" for argument in error.args)
            if not (is_busy or was_dropped):
                raise
        time.sleep(wait)
    return request()


def _status(error: BaseException) -> int | None:
    """The HTTP status of the response that caused the error, if one did."""
    for raised in error, error.__cause__:
        response = getattr(raised, "response", None)
        if response is not None:
            return response.status_code
    return None
