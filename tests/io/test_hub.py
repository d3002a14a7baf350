"""Models and data sets from a stand-in for the hub, laid out as the real ones are."""

import io
import json
import re
import threading
from itertools import islice

import pandas as pd
import pytest
from huggingface_hub import constants, file_download
from stand_in_hub import Hub
from support import CASES, run_here

from curvimeter import InputError
from curvimeter.io import hub_repository
from curvimeter.io.hub import ModelRef
from curvimeter.pipeline import starting
from curvimeter.text.sources import Source, read_documents, resolved_revision

TALES = pd.read_json(CASES / "text/plain.jsonl", lines=True).text.tolist()
STORIES, WIKITEXT = "roneneldan/TinyStories", "Salesforce/wikitext"
SHARDS = [f"data/train-0000{n}-of-00004-{n:016x}.parquet" for n in range(4)]


def parquet(texts):
    pd.DataFrame({"text": texts}).to_parquet(content := io.BytesIO())
    return content.getvalue()


def card(**configs):
    listed = [
        {
            "config_name": name,
            "data_files": [{"split": s, "path": f"{folder}/{s}-*"} for s in splits],
        }
        for name, (folder, splits) in configs.items()
    ]
    return f"---\n{json.dumps({'configs': listed})}\n---\n# A data set\n".encode()


def stories(tales=TALES):
    """Parquet shards that the card names, beside the large text files that it does not."""
    return {
        "README.md": card(default=("data", ["train", "validation"])),
        "Evaluation prompts.yaml": b"- a prompt",
        **dict.fromkeys(["TinyStories-train.txt", "TinyStories_all_data.tar.gz"], b"Not this."),
        **{name: parquet(tales[30 * n : 30 * n + 30]) for n, name in enumerate(SHARDS)},
        "data/validation-00000-of-00001-869c898b519ad725.parquet": parquet(["Held out."]),
    }


def wikitext():
    """A folder for each configuration, and a row for each line."""
    configs, splits = ("wikitext-103-raw-v1", "wikitext-2-raw-v1"), ["test", "train", "validation"]
    files = {"README.md": card(**{name: (name, splits) for name in configs})}
    for name, split in ((name, split) for name in configs for split in splits):
        lines = [
            "",
            " = First = \n",
            "",
            f" {name} {split} \n",
            "",
            " = Second = \n",
            "",
            " More \n",
        ]
        files[f"{name}/{split}-00000-of-00001.parquet"] = parquet(lines)
    return files


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.address)
        for module in constants, file_download:  # an old client copies it there
            monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", address, raising=False)
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(
            "huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets"
        )
        monkeypatch.setattr("time.sleep", lambda _: None)
        hub_repository._commit_of.cache_clear()
        yield server
        server.shutdown()
    hub_repository._commit_of.cache_clear()


def texts(count=None, **source):
    return [document.text for document in islice(read_documents(Source(**source)), count)]


def test_only_the_files_that_a_cap_needs_are_fetched_once_each(hub, fresh):
    commit = hub.push(f"datasets/{STORIES}", stories())
    fresh.set(corpora={"a": {"dataset": STORIES}}, shards=5, tokens__max_tokens=1000)
    with fresh.jobs() as jobs:
        starting.fix_revisions([jobs["tokens@a"]])
    # The branch moves while the parts run, each in a process of its own.
    hub.push(f"datasets/{STORIES}", stories(TALES[::-1]))
    hub_repository._commit_of.cache_clear()
    fresh.run_jobs("tokens@a")
    vocabulary = fresh.read("corpora/a/vocabulary.json")
    assert (vocabulary["revisions"], vocabulary["tokens"]) == ({STORIES: commit}, 1000)
    assert +hub.downloads == {"README.md": 1, SHARDS[0]: 1}
    assert sum(bool(re.match("HEAD .*/main", request)) for request in hub.requests) == 1
    assert sum("/tree/" in request for request in hub.requests) == 3  # its pages

    run_here("pin", cwd=fresh.folder)
    assert f"{STORIES}: {commit}" in (fresh.folder / "params.yaml").read_text()
    assert fresh.update("tokens@a") == set()


def test_a_configuration_and_a_split_choose_their_files(hub):
    hub.push(f"datasets/{WIKITEXT}", wikitext())
    first, _ = texts(
        dataset=WIKITEXT, config="wikitext-2-raw-v1", split="test", documents="article"
    )
    assert "wikitext-2-raw-v1 test" in first
    assert list(+hub.downloads) == ["README.md", "wikitext-2-raw-v1/test-00000-of-00001.parquet"]
    with pytest.raises(InputError, match=r"Config name is missing.*config"):
        texts(dataset=WIKITEXT)
    with pytest.raises(InputError, match=r'no split "dev" \(it has test, train, validation\)'):
        texts(dataset=WIKITEXT, config="wikitext-2-raw-v1", split="dev")


def test_a_data_set_with_no_card_is_read_by_its_files_names(hub):
    rows = {name: json.dumps({"text": name}).encode() for name in ("train-1", "train-2", "test")}
    hub.push("datasets/a/b", {".gitattributes": b"#", **{f"{n}.jsonl": rows[n] for n in rows}})
    assert texts(dataset="a/b") == ["train-1", "train-2"]


@pytest.mark.parametrize("fault", [429, 503, "drop"])
@pytest.mark.parametrize("request_", ["HEAD .*README", "GET .*cursor=3", "GET .*train-00001"])
def test_a_passing_fault_is_outlasted(hub, request_, fault):
    hub.push(f"datasets/{STORIES}", stories())
    hub.faults = [(request_, fault)] * (1 if fault == "drop" else 2)
    assert texts(dataset=STORIES) == TALES
    assert not hub.faults


def test_a_hub_that_stays_down_is_named_and_no_other_revision_stands_in(hub):
    old = hub.push(f"datasets/{STORIES}", stories())
    assert texts(1, dataset=STORIES) == TALES[:1]
    new = hub.push(f"datasets/{STORIES}", stories(TALES[::-1]))
    hub.faults = [("train-00000", 503)] * 100
    with pytest.raises(InputError, match=r"the hub is busy or down \(HTTP 503\)"):
        texts(1, dataset=STORIES, revision=new)
    # Asked for a branch, it may give what it has, under that copy's own commit.
    hub.faults = [("", 503)] * 100
    hub_repository._commit_of.cache_clear()
    assert resolved_revision(Source(dataset=STORIES)) == {STORIES: old}
    assert texts(1, dataset=STORIES) == TALES[:1]


def test_a_mistyped_name_or_revision_is_named(hub):
    hub.push(f"datasets/{STORIES}", stories())
    with pytest.raises(InputError, match="shows no such data set"):
        texts(dataset="some/stories")
    with pytest.raises(InputError, match="no revision v2"):
        texts(dataset=STORIES, revision="v2")


def test_a_models_files_are_all_of_one_commit(hub):
    first = hub.push("some/model", {"config.json": b"1", "tokenizer.json": b"1"})
    assert ModelRef("some/model").file("config.json").read_text() == "1"
    hub.push("some/model", {"config.json": b"2", "tokenizer.json": b"2"})
    assert ModelRef("some/model").file("tokenizer.json").read_text() == "1"
    assert ModelRef("some/model").resolved() == {"some/model": first}


def test_a_named_branch_is_recorded_with_its_commit(hub, tiny_model, fresh):
    commit = hub.push("some/model", {file.name: file.read_bytes() for file in tiny_model.iterdir()})
    entry = {"model": "some/model", "revision": "main", "passages": 12, "states": 50}
    fresh.set(layers={"a": entry})
    fresh.run_jobs("layer_geometry@a")
    assert fresh.read("layers/a/layers.json")["revisions"] == {"some/model@main": commit}


def test_a_mirrors_bare_404_means_an_absent_file_only_once_it_has_given_another(hub):
    commit = hub.push("some/model", {"config.json": b"{}"})
    hub.faults += [("chat_template", 404)] * 2
    with pytest.raises(InputError, match="cannot fetch"):
        ModelRef("some/model", commit).find("chat_template.jinja")
    assert ModelRef("some/model").find("chat_template.jinja") is None
