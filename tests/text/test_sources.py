import gzip
import json
from collections import Counter
from itertools import count, islice

import pandas as pd
import pytest

from curvimeter import InputError, limits
from curvimeter.text import probe_sentences, pydocs
from curvimeter.text.documents import Document
from curvimeter.text.sources import Source, read_documents

TABLE = pd.DataFrame(
    {"id": [1, 2, 3], "text": ['A "quote", then; more', "NA", "две\nстроки"], "domain": "007"}
)
EXPECTED = [Document(text, "007") for text in TABLE.text]
JSON_LINES = TABLE.to_json(orient="records", lines=True)


def read(path, **options):
    return list(read_documents(Source(path=str(path), **options)))


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", TABLE.to_csv(index=False)),
        ("a.CSV", "\ufeff" + TABLE.to_csv(sep=";").replace("\n", "\r\n")),
        ("a.csv", "Export of May\n\n" + TABLE.rename(columns=str.title).to_csv() + ",,,\n\n"),
        ("a.tsv", TABLE.to_csv(sep="\t")),
        ("a.jsonl", JSON_LINES.replace("\n", "\n\n")),
        ("a.parquet", TABLE.to_parquet()),
    ],
    ids=range(6),
)
def test_tables_read_the_same_however_they_are_saved(tmp_path, name, content, zipped):
    raw = content if isinstance(content, bytes) else content.encode()
    path = tmp_path / (name + ".gz" * zipped)
    path.write_bytes(gzip.compress(raw) if zipped else raw)
    assert read(path) == EXPECTED


def test_quotes_in_an_unquoted_tsv_are_text(tmp_path):
    (tmp_path / "a.tsv").write_text('id\ttext\n1\t"No," he said\n2\t"open\n')
    assert [document.text for document in read(tmp_path / "a.tsv")] == ['"No," he said', '"open']


def test_a_domain_is_one_however_it_is_spelt(tmp_path):
    (tmp_path / "a.csv").write_text("text,domain\na,caf\u00e9\nb,Cafe\u0301 \n", "utf-8")
    assert {document.domain for document in read(tmp_path / "a.csv")} == {"café"}


def test_a_folder_gives_a_document_a_file_and_a_domain_a_subfolder(tmp_path):
    for name in "law/b.md", "law/a.TXT", "verse/c.txt", ".git/d.txt", "verse/e.png":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    assert read(tmp_path) == [
        Document(name, name.partition("/")[0]) for name in ("law/a.TXT", "law/b.md", "verse/c.txt")
    ]


def test_a_text_file_in_another_encoding_and_by_paragraph(tmp_path):
    (tmp_path / "a.txt").write_bytes("é\r\nb\r\n\r\nc".encode("cp1252"))
    found = read(tmp_path / "a.txt", encoding="cp1252", documents="paragraph")
    assert [document.text for document in found] == ["é\nb\n", "c"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b" \n", "holds no text"),
        ("a.txt", "é".encode("cp1252"), "encoding"),
        ("a.txt", "ab".encode("utf-16-le"), "NUL bytes"),
        ("a.csv", b"id,Body\n1,x\n", r'no column "text" \(found: id, Body\). Set column'),
        ("a.csv", b"text\none, two\n", "line 2 has 2 cells"),
        ("a.csv", b'text\n"never closed\nmore\n', "line 2 has a quote"),
        ("a.jsonl", b'{"text": "a"}\n{"text"\n', "line 2 is not a JSON object"),
        ("a.jsonl", b'{"text": [1]}\n', "not text"),
        ("a.txt.gz", gzip.compress(b"abc")[:-5], "not a whole .gz"),
    ],
    ids=range(9),
)
def test_bad_files_name_their_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


def test_a_line_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 10)
    (tmp_path / "a.txt").write_text("short\n" + "x" * 50)
    with pytest.raises(InputError, match="line 2 passes the limit"):
        read(tmp_path / "a.txt")


def test_a_data_set_streams_through_datasets(tmp_path):
    rows = (json.dumps({"Text": f"story {n}" if n % 2 else ""}) for n in islice(count(), 50))
    (tmp_path / "train.jsonl").write_text("\n".join(rows))
    documents = read_documents(Source(dataset=str(tmp_path)))
    assert [document.text for document in islice(documents, 2)] == ["story 1", "story 3"]


def test_the_builtin_corpora_keep_prose_and_code_apart():
    prose, code = list(islice(pydocs.prose(), 30)), list(islice(pydocs.code(), 30))
    assert {package for _, package in prose} == set(pydocs.PACKAGES.values())
    paragraphs = [line for text, _ in prose for line in text.split("\n")]
    assert len(paragraphs) == len(set(paragraphs))
    assert not any(">>>" in paragraph for paragraph in paragraphs)
    source = " ".join(" ".join(text.split()) for text, _ in code)
    assert "def " in source
    assert sum(paragraph in source for paragraph in paragraphs if len(paragraph) > 80) == 0


def test_the_shipped_senses_are_balanced():
    sentences = probe_sentences.read_senses(probe_sentences.BUILTIN_SENSES)
    assert list(Counter((s.word, s.sense) for s in sentences).values()) == [8] * 20
    assert all(s.text[s.word_start : s.word_end] == s.word for s in sentences)


def test_a_word_index_picks_its_word_or_is_refused(tmp_path):
    rows = "Word;Sense;Text;Word Index\n" + "bat;a;bat on bat;2\n" * 2
    (tmp_path / "p.csv").write_text(rows + "Bat;b;the Bat;\n")
    assert [s.word_start for s in probe_sentences.read_senses(tmp_path / "p.csv")] == [7, 7, 4]
    (tmp_path / "p.csv").write_text(rows + "bat;b;the bat;2\n")
    with pytest.raises(InputError, match="row 3: word_index 2"):
        probe_sentences.read_senses(tmp_path / "p.csv")
