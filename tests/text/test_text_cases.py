import json
import logging
import random
import tracemalloc
from collections import Counter

import pandas as pd
import pytest
from support import CASES, ROOT, data_file, run

from curvimeter import InputError
from curvimeter.text import documents, tokenizing, windows
from curvimeter.text.documents import Document
from curvimeter.text.sources import Source, read_documents
from curvimeter.text.spans import tokenize

TEXT = CASES / "text"


def read(path, **options):
    return ["".join(d.parts()) for d in read_documents(Source(path=str(path), **options))]


@pytest.mark.parametrize("name", ["array.json", "stories.jsonl.zst", "folder"])
def test_three_documents(name):
    assert len(read(TEXT / name)) == 3


@pytest.mark.parametrize(
    "name", ["wiki_00", "endoftext.txt", "hub_clone", "saved_to_disk", "tales.xlsx"]
)
def test_the_same_tales_in_another_form(name):
    assert list(map(str.strip, read(TEXT / name))) == read(TEXT / "plain.jsonl")


def test_a_table_is_known_by_its_content_and_stray_quotes_join_no_rows():
    assert read(TEXT / "table_as_txt.txt", column="text") == read(TEXT / "table_as_txt.txt")
    assert read(TEXT / "table_as_txt.txt")[0] == "The bank was steep and muddy."
    assert len(read(TEXT / "table_as_txt.txt")) == 6
    assert read(TEXT / "quotes.tsv")[:3] == ['"It was late', "and raining", 'she said"']


def test_prose_is_read_whatever_its_name_and_a_mention_of_a_marker_stays_text(tmp_path):
    prose = "Well, text, as you see, may mention <|endoftext|> or <|im_start|> and stay.\n" + (
        "It then goes on for a while, as prose will.\n" * 200
    )
    for name in "letters", "letters.en", "letters.txt":
        (tmp_path / name).write_text(prose)
        assert read(tmp_path / name) == [prose]


@pytest.mark.parametrize("turn", ["<|im_start|>user\n{}<|im_end|>\n", "<s>[INST] {} [/INST] Yes."])
def test_text_full_of_a_chat_templates_markers_is_a_chat(tmp_path, turn):
    chats = [turn.format(tale * 9) for tale in read(TEXT / "plain.jsonl")]
    pd.DataFrame({"text": chats}).to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match="chat template"):
        read(tmp_path / "a.csv")


@pytest.fixture
def data_set(tmp_path):
    for config in "raw", "clean":
        (tmp_path / config).mkdir()
        for split in "train", "test":
            rows = pd.DataFrame({"text": [f"{config} {split}"]})
            rows.to_parquet(tmp_path / config / f"{split}-00000-of-00001.parquet")
    return tmp_path


def test_split_and_config_choose_among_a_folders_files(data_set):
    assert read(data_set, split="test", config="raw") == ["raw test"]
    assert read(data_set / "clean", split="all") == ["clean test", "clean train"]


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("", {}, "holds the splits train, test"),
        ("", {"split": "validation"}, "no files of the split"),
        ("", {"config": "other"}, "no folder for the config"),
        ("raw/test-00000-of-00001.parquet", {"split": "train"}, "is one file"),
        (TEXT / "endoftext.txt", {"column": "text"}, "is plain text"),
        (TEXT / "endoftext.txt", {"domain_column": "kind"}, "is plain text"),
    ],
)
def test_no_option_is_ignored(data_set, name, options, cause):
    with pytest.raises(InputError, match=cause):
        read(data_set / name, **options)


def test_a_json_array_may_hold_bare_texts(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(["one", "two"], indent=1))
    assert read(tmp_path / "a.json") == ["one", "two"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("value_named_text.csv", r'no column "text" \(found: kind, Body\)'),
        ("lfs_pointer.txt", "Git LFS pointer"),
        ("film.srt", "subtitles"),
        ("treebank", "tales-train.conllu seems to be of a kind that is not read"),
        ("chat.jsonl", "holds chats"),
    ],
)
def test_what_is_no_corpus_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        read(TEXT / name)


def test_what_is_passed_over_is_counted_aloud(tmp_path, caplog):
    for name, text in {"a.txt": "a", "b.txt": "\n", "c.pdf": "c", "d.docx": "d"}.items():
        (tmp_path / name).write_text(text)
    with caplog.at_level(logging.INFO, "curvimeter"):
        assert read(tmp_path) == ["a"]
    assert [line.removeprefix(f"{tmp_path}: ") for line in caplog.messages] == [
        "1 document of plain text",
        "files passed over, being neither text nor tables: 2 (first: c.pdf)",
        "empty documents passed over: 1",
    ]


def test_wikitexts_rows_join_into_articles(tmp_path):
    assert len(read(TEXT / "wikitext_rows.jsonl", documents="file")) == 6
    kettles, foxes = read(TEXT / "wikitext_rows.jsonl")
    assert "for tea" in kettles
    assert foxes == " = Foxes = \n\n A fox crossed the lane. \n"
    (tmp_path / "wiki.raw").write_text(kettles + foxes)
    assert read(tmp_path / "wiki.raw", documents="article") == [kettles, foxes]


@pytest.mark.parametrize("split", ["test", "validation"])
def test_wikitext_has_its_published_sixty_articles(split):
    assert len(read(data_file(f"wikitext_{split}.parquet"), documents="article")) == 60


@pytest.mark.parametrize("preset", ["published", "354m"])
def test_presets_read_wikitext_by_article(preset):
    from ruamel.yaml import YAML

    text = YAML(typ="safe").load(ROOT / f"workflow/presets/{preset}.yaml")["text"]
    assert text["source"]["documents"] == text["test"]["documents"] == "article"


@pytest.mark.parametrize("kind", ["file", "paragraph", "article"])
@pytest.mark.long
def test_a_capped_run_reads_only_the_start_of_a_large_file(tmp_path, tokenizer, kind):
    (tmp_path / "a.txt").write_text("the cat sat on the mat and then it ran.\n" * 1_500_000)
    found = read_documents(Source(path=str(tmp_path / "a.txt"), documents=kind))
    tracemalloc.start()
    spans = list(tokenize(found, tokenizer, 100, balance=True))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sum(len(span.ids) for span in spans) == 100
    assert peak < 20e6  # of 60 MB


@pytest.mark.parametrize("seed", range(20))
def test_a_document_in_parts_gives_the_tokens_of_the_whole(tokenizer, monkeypatch, seed):
    monkeypatch.setattr(tokenizing, "PIECE_CHARACTERS", 30)
    monkeypatch.setattr(documents, "PART_CHARACTERS", 7)
    parts = random.Random(seed).choices(["the", " mean", " ", "\n", " \n", "\t", "é."], k=300)
    text = "".join(parts)
    cut = tokenizing.document_pieces(documents.from_parts(parts, ""))
    assert list(cut) == list(tokenizing.pieces(text.strip()))
    lines = "\n".join([line + "\n" for line in text.split("\n") if line.strip()] * 2)
    twice = [documents.from_parts(parts, ""), Document(text)]
    blocks = [block.ids for block in windows.published_blocks(twice, tokenizer, 8)]
    ids = [n for piece in tokenizing.pieces(lines) for n in tokenizing.encode(tokenizer, piece)]
    assert blocks == [ids[at : at + 9] for at in range(0, len(ids) - 8, 9)]


@pytest.mark.parametrize("labelled", [False, True])
def test_a_parquet_data_set_stops_cleanly_at_the_cap_and_gives_every_domain(fresh, labelled):
    rows = pd.DataFrame({"text": [f"story number {n} of many" for n in range(40_000)]})
    if labelled:
        rows["domain"] = ["early"] * 39_000 + ["late"] * 1000
    (fresh.folder / "stories").mkdir()
    rows.to_parquet(fresh.folder / "stories/train.parquet", row_group_size=500)
    fresh.set(corpora={"a": {"dataset": "stories", "max_tokens": 1000, "take": "first"}})
    run("python", "-m", "curvimeter.stages", "tokens", "a", cwd=fresh.folder)
    expected = Counter(early=500, late=500) if labelled else {"": 1000}
    assert fresh.read("corpora/a/vocabulary.json")["domains"] == expected
