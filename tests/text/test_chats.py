import json
import shutil

import pandas as pd
import pytest
import torch
import transformers
from support import CASES, run_here

from curvimeter import InputError, layer_geometry, uncertainty_geometry
from curvimeter.io.hub import ModelRef
from curvimeter.models.backbones.given import GivenModel
from curvimeter.text.sources import InMemory, Source, read_documents
from curvimeter.toolkit.passages import passages_of

FILE = CASES / "text/chat.jsonl"
CHATS = [json.loads(line)["messages"] for line in FILE.read_text().splitlines()]
TEMPLATE = (
    "<s>Be kind to the user, Hi.{% for turn in messages %}"
    "<s>{{ turn.role }}\n{{ turn.content | trim }}{{ eos_token }}\n{% endfor %}"
)


@pytest.fixture(scope="module")
def chat_model(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat") / "model"
    file = str(tiny_model / "tokenizer.json")
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=file, chat_template=TEMPLATE)
    tokenizer.add_special_tokens({"bos_token": "<s>", "eos_token": "<|end|>"})
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny_model)
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def texts_of(path, **options):
    source = Source(path=str(path), takes_chats=True, **options)
    return [document.text for document in read_documents(source)]


def passages(folder, chats, turns=None):
    model = GivenModel.stored(ModelRef(str(folder)), "float32", torch.device("cpu"))
    source = Source(in_memory=InMemory("chats", chats), turns=turns)
    return passages_of(source, model.cutter(64, 64), 100, 0).passages


def test_every_usual_form_gives_the_same_turns(tmp_path):
    expected = [f"{chat[0]['content']}\n\n{chat[1]['content']}" for chat in CHATS]
    roles = {"user": "human", "assistant": "GPT"}
    shared = [[{"from": roles[t["role"]], "value": t["content"]} for t in chat] for chat in CHATS]
    parts = [[t | {"content": [{"type": "text", "text": t["content"]}]} for t in c] for c in CHATS]
    pd.DataFrame({"Conversations": shared}).to_json(tmp_path / "a.json", orient="records")
    pd.DataFrame({"messages": parts}).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame({"id": 1, "messages": CHATS}).to_csv(tmp_path / "a.csv", sep=";")
    pd.DataFrame({"text": map(json.dumps, CHATS)}).to_excel(tmp_path / "a.xlsx")
    for path in FILE, *tmp_path.iterdir():
        assert texts_of(path) == expected, path
    assert texts_of(FILE, turns="assistant") == [chat[1]["content"] for chat in CHATS]
    with pytest.raises(InputError, match="holds no chats"):
        texts_of(CASES / "text/plain.jsonl", turns="assistant")


@pytest.mark.parametrize(
    ("turns", "measured"), [(None, "Hiuser is hereHi"), ("assistant", "user is here")]
)
def test_tokens_are_transformers_own_and_only_wanted_turns_count(chat_model, turns, measured):
    contents = {0: "Hi", 1: " user is here ", 2: "Hi"}
    chat = [{"role": ["user", "assistant"][n % 2], "content": text} for n, text in contents.items()]
    tokenizer = transformers.AutoTokenizer.from_pretrained(chat_model)
    expected = tokenizer.apply_chat_template(chat, return_dict=True)["input_ids"]
    (passage,) = passages(chat_model, [chat], turns)
    assert passage.ids == expected[: len(passage.ids)] and tokenizer.eos_token_id in passage.ids
    assert tokenizer.decode(torch.tensor(passage.ids)[passage.measured]) == measured
    assert passage.measured.argmax() > passage.ids.index(tokenizer.bos_token_id, 1)


def test_a_model_is_measured_on_the_assistants_turns(chat_model, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(chat_model)
    model = transformers.AutoModelForCausalLM.from_pretrained(chat_model)
    options = {"tokenizer": tokenizer, "states": 24, "turns": "assistant"}
    result = uncertainty_geometry(model, CHATS, nulls=[], claims=False, **options)
    contexts = pd.read_parquet(result.save(tmp_path / "out").parent / "contexts.parquet")
    opening = tokenizer.apply_chat_template(CHATS[0][:1], tokenize=False) + "<s>assistant\n"
    assert contexts.position.min() >= len(tokenizer.encode(opening)) - 1
    layers = layer_geometry(chat_model, FILE, passages=10, states=60, turns="assistant")
    assert layers.table.turning.between(60, 150).all()


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ messages.__class__.__mro__[1].__subclasses__() }}", "unsafe"),
        ("{{ raise_exception('Roles must alternate') }}", "Roles must alternate"),
    ],
)
def test_a_template_stays_in_the_sandbox_and_its_failure_is_named(
    chat_model, tmp_path, template, cause
):
    shutil.copytree(chat_model, tmp_path / "model")
    (tmp_path / "model/chat_template.jinja").write_text(template)
    with pytest.raises(InputError, match=f"chat template of .* fails on a chat .*{cause}"):
        passages(tmp_path / "model", CHATS)


def test_a_model_with_no_template_is_refused_before_any_work(chat_model, tiny_model, tmp_path):
    with pytest.raises(InputError, match="tiny has no chat template"):
        run_here("uncertainty", chat_model, tiny_model, FILE, "--out", "out", cwd=tmp_path)
    assert not (tmp_path / "out").exists()
