# %% [markdown]
# # Curvature against training steps
#
# A small GPT-2 learns Python's language reference. Every so often we measure the curvature of its
# predictions on held-out topics, beside a null of the same entropy. It needs no network.

# %%
from pydoc_data.topics import topics

import matplotlib.pyplot as plt
import pandas as pd
import torch
from tokenizers import ByteLevelBPETokenizer, Tokenizer
from transformers import GPT2Config, GPT2LMHeadModel

import curvimeter

texts = [" ".join(text.split()) for text in topics.values()]
held_out = texts[::3]
training = [text for number, text in enumerate(texts) if number % 3]

trained = ByteLevelBPETokenizer()
trained.train_from_iterator(training, vocab_size=600, show_progress=False)
tokenizer = Tokenizer.from_str(trained.to_str())
windows = torch.tensor(tokenizer.encode(" ".join(training)).ids).unfold(0, 48, 1)

torch.manual_seed(0)
shape = {"n_positions": 48, "n_embd": 32, "n_layer": 2, "n_head": 2}
model = GPT2LMHeadModel(GPT2Config(vocab_size=600, bos_token_id=0, eos_token_id=0, **shape))
optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3)

# %% [markdown]
# The same texts and seed give the same states at every step. One null and no claims keep it cheap.
# The model comes back as it was, in training mode and with the random state untouched.

# %%
results = {}
for step in range(241):
    if step % 60 == 0:
        results[step] = curvimeter.uncertainty_geometry(
            model,
            held_out,
            tokenizer=tokenizer,
            states=64,
            null_states=64,
            nulls=["dealt"],
            claims=False,
        )
    batch = windows[torch.randint(len(windows), [16])]
    model(batch, labels=batch).loss.backward()
    optimizer.step()
    optimizer.zero_grad()

log = pd.concat({step: result.medians.loc["sectional"] for step, result in results.items()})
print(log.round(3).unstack()["median"])

# %% [markdown]
# Any softmax bends as it grows confident, and the null shows how much. Only the gap between the two
# lines can come from which tokens the model has learned to favour together.

# %%
figure, (by_step, at_the_end) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for name, label in ("model", "the model"), ("dealt", "its probabilities, dealt at random"):
    rows = log.xs(name, level="of")
    by_step.plot(rows["median"], "o-", label=label)
    by_step.fill_between(rows.index, rows["low"], rows["high"], alpha=0.2)
by_step.set(xlabel="training step", ylabel="median curvature, with its 95% interval")
by_step.legend()
last = results[max(results)]
last.plot(ax=at_the_end)
figure.savefig("training.png")
print(last.answer)
