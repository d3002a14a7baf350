"""Files of a model, from a folder or from the Hugging Face hub at one revision."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from curvimeter.errors import InputError, setting
from curvimeter.io.hub_repository import Repository
from curvimeter.io.paths import expanded, shown

_HUB_NAME = re.compile(r"(\w[\w.-]{0,95}/)?\w([\w.-]{0,94}\w)?", re.ASCII)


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
        """Its name as results and pages show it."""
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
        return Repository(self.name, self.revision).find(filename)

    def file(self, filename: str) -> Path:
        path = self.find(filename)
        if path is None:
            self._refuse_an_adapter()
            raise InputError(f"{self.name} has no {filename}. Choose a model that ships one.")
        return path

    def resolved(self) -> dict[str, str]:
        """`{hub name: commit}` for provenance; empty for a folder, whose files are hashed."""
        return {} if self.is_local else {self.name: Repository(self.name, self.revision).commit}

    def weight_bytes(self) -> int:
        """The size of the weights that are already on this machine. It asks no server."""
        folder = self.path
        if not self.is_a_path:
            config = Repository(self.name, self.revision).cached("config.json")
            if config is None:
                return 0
            folder = config.parent
        return sum(file.stat().st_size for file in folder.glob("model*.safetensors"))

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
    """Split `NAME@REVISION`, where the revision may instead be given apart."""
    if expanded(given).is_dir():
        return given, revision
    name, _, attached = given.partition("@")
    if attached and revision and attached != revision:
        raise InputError(f"{given} and {setting('revision')} name two revisions. Give one.")
    return name, attached or revision
