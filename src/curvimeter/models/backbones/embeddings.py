"""A model's input embeddings, read without building the model."""

import numpy as np
from safetensors import SafetensorError, safe_open

from curvimeter.errors import InputError, first_line, setting
from curvimeter.io.hub import ModelRef
from curvimeter.io.vector_files import read_tensor
from curvimeter.text.tokenizing import check_rows, load_tokenizer

_USUAL_NAMES = (
    "wte.weight", "embed_tokens.weight", "word_embeddings.weight", "embed_in.weight",
    "shared.weight", "tok_embeddings.weight", "embeddings.weight", "embedding.weight",
)  # fmt: skip


def embedding_file(model: ModelRef, tensor: str | None, option: str) -> tuple[str, str]:
    """The file that holds the embeddings, and their name in it."""
    index = model.weight_index()
    if index is None:
        try:
            with safe_open(model.file("model.safetensors"), "numpy") as weights:
                index = dict.fromkeys(weights.keys(), "model.safetensors")
        except SafetensorError as error:
            raise InputError(
                f"the weights of {model.name} are damaged ({first_line(error)}). Copy them again."
            ) from error
    for wanted in [tensor] if tensor else _USUAL_NAMES:
        for name in sorted(index):
            if name == wanted or name.endswith(f".{wanted}"):
                return index[name], name
    raise InputError(
        f"{model.name} has no tensor named like {tensor or 'input embeddings'} "
        f"(it has {', '.join(sorted(index)[:4])}, ...). Set {setting(option)}."
    )


def input_embeddings(
    model: ModelRef,
    ids: np.ndarray | slice,
    tensor: str | None = None,
    option: str = "embeddings.tensor",
) -> np.ndarray:
    filename, name = embedding_file(model, tensor, option)
    table = read_tensor(model.file(filename), name)
    if table.dtype.kind != "f":
        model.refuse_quantized()
        raise InputError(
            f"{name} in {model.name} holds whole numbers, as if quantized. Set {setting(option)}."
        )
    if not tensor and (file := model.find("tokenizer.json")):
        check_rows(load_tokenizer(file), len(table), model.name)
    return np.asarray(table[ids], np.float32)
