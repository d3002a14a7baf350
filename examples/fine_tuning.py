"""Does what a model was trained on become flat and cheap?

One model is fine-tuned on each of two domains. All three are then compared on held-out text of both
and of a third, on the same states and at equal entropy. If the claim holds, each domain is flatter,
and has shorter steps, under its own model than before, and than under the other's.

    python examples/fine_tuning.py mixture.parquet recipes legal math

The table has the columns `text` and `domain`. With the defaults it takes half an hour on one core.
"""

import argparse
import copy

import pandas as pd
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import curvimeter

HELD_OUT, WINDOW, BATCH = 0.2, 128, 4

parser = argparse.ArgumentParser()
parser.add_argument("table")
parser.add_argument("domains", nargs=3, help="two to train on, and one that neither model sees")
parser.add_argument("--model", default="distilbert/distilgpt2")
parser.add_argument("--steps", type=int, default=100)
parser.add_argument("--states", type=int, default=160)
parser.add_argument("--threads", type=int, default=torch.get_num_threads())
options = parser.parse_args()
torch.set_num_threads(options.threads)

table = pd.read_parquet(options.table)
training, held_out = {}, {}
for domain in options.domains:
    # The last documents are held out, since neighbouring ones can be much alike.
    texts = table.text[table.domain == domain].drop_duplicates().tolist()
    cut = round(len(texts) * (1 - HELD_OUT))
    training[domain], held_out[domain] = texts[:cut], texts[cut:]

tokenizer = AutoTokenizer.from_pretrained(options.model)
before = AutoModelForCausalLM.from_pretrained(options.model, use_safetensors=True)


def fine_tuned(texts: list[str]) -> torch.nn.Module:
    torch.manual_seed(0)
    model = copy.deepcopy(before).train()
    window = min(WINDOW, model.config.max_position_embeddings)
    ids = tokenizer("\n\n".join(texts), verbose=False).input_ids
    windows = torch.tensor(ids).unfold(0, window, window)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    for _ in range(options.steps):
        batch = windows[torch.randint(len(windows), [BATCH])]
        model(batch, labels=batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    return model


models = {f"on {domain}": fine_tuned(training[domain]) for domain in options.domains[:2]}
models["before"] = before

results = {}
for domain, texts in held_out.items():
    results[domain] = curvimeter.compare_uncertainty(
        models, texts, tokenizer=tokenizer, states=options.states, threads=options.threads
    )
    results[domain].save(f"fine-tuning/{domain}")

differences = pd.concat(
    {domain: result.table for domain, result in results.items()}, names=["text"]
)
differences = differences.droplevel(1).set_index(["statistic", "first", "second"], append=True)
print(differences[["difference", "low", "high", "differs"]].round(3).to_string())
