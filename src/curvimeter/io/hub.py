"""Files of a model, from a folder or from the Hugging Face hub at one revision."""

import errno
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from curvimeter.errors import InputError, first_line
from curvimeter.io.paths import expanded, shown

_HUB_NAME = re.compile(r"(\w[\w.-]{0,95}/)?\w([\w.-]{0,94}\w)?", re.ASCII)


def without_telemetry() -> None:
    """Unless the user has set the variable. The hub's client may have read it already."""
    from huggingface_hub import constants

    if "HF_HUB_DISABLE_TELEMETRY" not in os.environ:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        constants.HF_HUB_DISABLE_TELEMETRY = True


@dataclass(frozen=True)
class ModelRef:
    """A folder, or a hub name with an optional revision."""

    name: str
    revision: str | None = None

    @property
    def path(self) -> Path:
        """Where it lies, if it is a folder."""
        return expanded(self.name)

    @property
    def label(self) -> str:
        """For results and pages."""
        return shown(self.name)

    @property
    def is_a_path(self) -> bool:
        """Whether it can only be a folder, though that may not exist."""
        if self.path.exists() or self.name.startswith("models/"):
            return True
        name, _, revision = self.name.partition("@")
        if revision and _HUB_NAME.fullmatch(name):
            raise InputError(f"{self.name} holds a revision. Give that under `revisions`.")
        return not _HUB_NAME.fullmatch(self.name)

    @property
    def is_local(self) -> bool:
        if self.path.is_file():
            raise InputError(f"{self.name} is a file. Name the model's folder.")
        if self.is_a_path and not self.path.is_dir():
            raise InputError(f"the model folder {self.name} does not exist. Correct the path.")
        return self.is_a_path

    def find(self, filename: str) -> Path | None:
        """The file's place on disk, downloaded if need be; None if the model has no such file."""
        if self.is_local:
            if self.revision:
                raise InputError(f"{self.name} is a folder, so it has no revisions. Give none.")
            path = self.path / filename
            return path if path.is_file() else None

        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        without_telemetry()
        try:
            return Path(hf_hub_download(self.name, filename, revision=self.revision))
        except Exception as error:  # the hub client raises from several unrelated families
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EROFS, errno.EACCES):
                raise InputError(
                    f"cannot store {self.name} in the hub's cache ({first_line(error)}). "
                    "Make room there, or set HF_HOME to another folder."
                ) from error
            if isinstance(error, errors.HFValidationError):
                raise InputError(f"{self.name} is no folder, and no name on the hub.") from error
            if isinstance(error, errors.RevisionNotFoundError):
                raise InputError(
                    f"the hub has no revision {self.revision} of {self.name}. Correct it."
                ) from error
            unreachable = isinstance(error, errors.LocalEntryNotFoundError)
            if isinstance(error, errors.EntryNotFoundError) and not unreachable:
                return None
            cached = try_to_load_from_cache(self.name, filename, revision=self.revision)
            if cached is not None and not isinstance(cached, str):  # known to be absent
                return None
            if isinstance(error, errors.GatedRepoError):
                raise InputError(
                    f"{self.name} is gated on the hub. Accept its terms on its page there, then "
                    "log in with `hf auth login` or set HF_TOKEN."
                ) from error
            if isinstance(error, errors.RepositoryNotFoundError):
                raise InputError(
                    f"cannot fetch {self.name}: it is no folder, and the hub shows no such model. "
                    "Check the name, or if it is private, log in with `hf auth login`."
                ) from error
            if "/" in self.name and self.path.parent.is_dir():
                raise InputError(
                    f"the model folder {self.name} does not exist, and the hub gives no such "
                    "model. Correct the path."
                ) from error
            raise InputError(
                f"cannot fetch {filename} of {self.name} from the hub ({first_line(error)}). "
                "Check the name and the network, name a local folder, or run `curvimeter fetch` "
                "where there is a network."
            ) from error

    def file(self, filename: str) -> Path:
        path = self.find(filename)
        if path is None:
            self._refuse_an_adapter()
            raise InputError(f"{self.name} has no {filename}. Choose a model that ships one.")
        return path

    def resolved(self, filename: str = "config.json") -> dict[str, str]:
        """`{hub name: commit}` for provenance; empty for a folder, whose files are hashed."""
        return {} if self.is_local else {self.name: self.file(filename).parent.name}

    def weight_index(self) -> dict[str, str] | None:
        """Which shard holds each tensor; None when one `model.safetensors` holds them all."""
        if self.find("model.safetensors"):
            return None
        index = self.find("model.safetensors.index.json")
        if index is None:
            self._refuse_an_adapter()
            raise InputError(
                f"{self.name} has no safetensors weights, and pickled weights are never loaded. "
                "Convert the model to safetensors."
            )
        return dict(json.loads(index.read_text())["weight_map"])

    def refuse_quantized(self) -> None:
        file = self.find("config.json")
        if file and re.search(r'"quantization(_config)?":\s*\{\s*"', file.read_text("utf-8")):
            raise InputError(
                f"{self.name} is quantized, so its weights are packed codes and not the model's "
                "numbers. Choose the model that it was made from."
            )

    def _refuse_an_adapter(self) -> None:
        if self.find("adapter_config.json"):
            raise InputError(
                f"{self.name} is an adapter, not a whole model. Merge it into its base first, with "
                "PEFT's merge_and_unload(), and save that with the tokenizer."
            )

    def folder_with_weights(self) -> Path:
        """A folder that holds the configuration and every safetensors shard."""
        self.refuse_quantized()
        folder = self.file("config.json").parent
        for shard in sorted(set((self.weight_index() or {}).values())):
            self.file(shard)
        return folder


def split_revision(given: str, revision: str | None = None) -> tuple[str, str | None]:
    """A command's `NAME@REVISION`, or its name with `--revision`."""
    name, _, own = (given, "", "") if expanded(given).is_dir() else given.partition("@")
    if own and revision and own != revision:
        raise InputError(f"{given} and --revision name two revisions. Give one.")
    return name, own or revision
