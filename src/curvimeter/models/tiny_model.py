"""A model that trains in seconds with no network, for the `tiny` preset."""

from itertools import islice
from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from curvimeter.models.backbones.backbone import Backbone
from curvimeter.models.heads.ensemble import rate_factor
from curvimeter.text import pydocs

VOCABULARY, CONTEXT, STEPS = 1200, 64, 200


def write_tiny_model(folder: Path) -> None:
    """A byte-level BPE and a one-layer GPT-2, both trained on the built-in corpus."""
    # Skipping the modules with which the corpus begins keeps the preset's own text unseen.
    texts = [text for text, _ in islice(pydocs.prose(), 200, 260)]
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    trainer = trainers.BpeTrainer(
        vocab_size=VOCABULARY, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    ids = torch.tensor(tokenizer.encode("\n".join(texts)).ids).unfold(0, CONTEXT, 1)

    torch.set_num_threads(1)  # the same bytes whatever the machine's core count
    torch.manual_seed(0)
    shape = {
        "vocab_size": VOCABULARY,
        "n_positions": CONTEXT,
        "n_embd": 32,
        "n_layer": 1,
        "n_head": 2,
    }
    model = Backbone.untrained(
        {"model_type": "gpt2", "bos_token_id": 0, "eos_token_id": 0, **shape}
    ).model
    optimizer = torch.optim.AdamW(model.parameters())
    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = 2e-2 * rate_factor(step, STEPS, 10)
        batch = ids[torch.randint(len(ids), (16,))]
        model(batch, labels=batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
