import gzip
import random

import numpy as np
import pandas as pd
import pytest
import torch
from layouts import saved
from safetensors.torch import save_file
from support import CASES

from curvimeter import InputError, limits
from curvimeter.io.vector_files import read_labels, read_vectors

VALUES = np.random.default_rng(0).integers(-99, 99, (12, 3)) / 16
WORDS = [",", '"', "1990", "nan", "#", ". . .", "\xa0", *"abcde"]
FRAME = pd.DataFrame(VALUES, columns=list("xyz"))
GLOVE = "".join(
    f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, VALUES, strict=True)
)
WRITERS = {
    "a.npy": lambda path: np.save(path, VALUES),
    "a.npz": lambda path: np.savez(path, x=VALUES, words=WORDS),
    "a.safetensors": lambda path: save_file({"x": torch.tensor(VALUES).bfloat16()}, path),
    "lists.parquet": lambda path: pd.DataFrame({"words": WORDS, "e": list(VALUES)}).to_parquet(
        path
    ),
    "wide.parquet": lambda path: FRAME.assign(label=1).to_parquet(path),
    "bare.txt": lambda path: np.savetxt(path, VALUES, header="made by hand"),
    "bare.csv": lambda path: np.savetxt(path, VALUES, delimiter=", "),
    "pandas.csv": lambda path: pd.DataFrame(VALUES).to_csv(path),
    "unnamed.csv": lambda path: pd.DataFrame(VALUES).to_csv(path, index=False),
    "words.csv": lambda path: FRAME.assign(word=WORDS, Class=3).to_csv(path, index=False),
    "german.csv": lambda path: FRAME.to_csv(path, sep=";", decimal=",", index=False),
    "titled.tsv": lambda path: path.write_text("My vectors\n\n" + FRAME.to_csv(sep="\t")),
    "totals.csv": lambda path: pd.concat([FRAME, FRAME.agg(["sum"])]).to_csv(path),
    "minus.csv": lambda path: path.write_text(FRAME.to_csv().replace("-", "−")),
    "units.csv": lambda path: path.write_text(FRAME.to_csv(index=False).replace("z", "z\n-,(m),-")),
    "from_r.txt": lambda path: FRAME.to_csv(path, sep=" ", index_label=False),
    "glove.txt.gz": lambda path: path.write_bytes(gzip.compress(GLOVE.encode())),
    "word2vec.vec": lambda path: path.write_text("12 3\n" + GLOVE.replace("\n", " \n")),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_vectors(tmp_path, name):
    WRITERS[name](tmp_path / name)
    vectors = read_vectors(tmp_path / name)
    np.testing.assert_array_equal(vectors.values, VALUES)
    if name.startswith(("a.npz", "lists", "glove", "word2")):
        assert vectors.names_and_labels()[0] == WORDS


def laid_out(values, draw):
    """A DataFrame of the values in one of the ways that people keep them."""
    count, width = values.shape
    if draw.choice(["columns", "lists"]) == "lists":
        frame = pd.DataFrame({"embedding": values.tolist()})
    else:
        frame = pd.DataFrame(values).add_prefix(draw.choice(["", "d", "emb_", "V"]))
    beside = {
        "word": [f"w{n}" for n in range(count)],
        "text": [f"It rained, and; {n} | came." for n in range(count)],
        "id": draw.sample(range(1000), count),
        "label": [n % 3 for n in range(count)],
        **({"n_tokens": [draw.randrange(900) for _ in range(count)]} if width > 2 else {}),
    }
    for name in draw.sample(sorted(beside), draw.randint(0, 2)):
        frame.insert(draw.choice([0, frame.shape[1]]), name, beside[name])
    return frame


def test_vectors_in_any_layout_read_back_the_same_or_are_refused(tmp_path):
    same = 0
    for seed in range(400):
        draw = random.Random(seed)
        values = np.random.default_rng(seed).normal(size=(30, draw.randint(2, 6))).round(6)
        path = saved(laid_out(values, draw), tmp_path / str(seed), draw, needs_header=False)
        try:
            coordinates = read_vectors(path).values
        except InputError:
            continue
        assert coordinates.shape == values.shape, (seed, path.read_bytes()[:300])
        np.testing.assert_allclose(coordinates, values, rtol=1e-9)
        same += 1
    assert same >= 360


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("list_column.csv", (120, 6)),
        ("embedding.jsonl", (200, 6)),
        ("node_ids_no_header.emb", (200, 6)),
        ("metadata_column.csv", (200, 6)),
        ("numbers_then_label.csv", (200, 6)),
        ("phrase_names.vec", (200, 6)),
        ("dist_numeric_ids_corner.csv", (60, 60)),
    ],
)
def test_only_the_coordinates_are_read(name, shape):
    coordinates = read_vectors(CASES / "vectors" / name).values
    assert coordinates.shape == shape
    if shape == (200, 6):
        expected = np.loadtxt(CASES / "vectors/projector_vectors.tsv")
        np.testing.assert_array_equal(coordinates, expected)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("cut.vec", {}, "cut short"),
        ("phylip_lower.dist", {}, "one triangle of distances"),
        ("near_repeats.npy", {"array": "x"}, "Leave array out"),
        ("metadata_column.csv", {"array": "x"}, "Leave array out"),
    ],
)
def test_refused_cases(name, options, cause):
    with pytest.raises(InputError, match=cause):
        read_vectors(CASES / "vectors" / name, **options)


def test_a_doubtful_column_is_refused_until_the_coordinates_are_named(tmp_path):
    pd.DataFrame(VALUES).add_prefix("e").assign(price=1.5).to_csv(path := tmp_path / "a.csv")
    with pytest.raises(InputError, match=r'"price" beside .* columns'):
        read_vectors(path)
    for columns in "e*", "2-4", "e0,e1,4":
        np.testing.assert_array_equal(read_vectors(path, columns=columns).values, VALUES)


@pytest.mark.parametrize("spelling", ["{}", "{}.0", "{:E}", "no. {}"])
@pytest.mark.parametrize("fence", ["", "```\n"])
def test_the_ids_around_distances_are_no_data_however_they_are_spelt(tmp_path, spelling, fence):
    distances, ids = abs(VALUES[:, :1] - VALUES[:, 0]), range(1100, 1112)
    frame = pd.DataFrame(distances, ids, list(map(spelling.format, ids)))
    (tmp_path / "a.csv").write_text(fence + frame.to_csv(index_label="station") + fence)
    np.testing.assert_array_equal(read_vectors(tmp_path / "a.csv").values, distances)


def test_the_projectors_metadata_has_a_header():
    names, labels = read_labels(CASES / "vectors/projector_metadata.tsv", "utf-8", 200)
    assert (names[:2], labels[:3], len(names)) == (["w0", "w1"], ["a", "b", "a"], 200)


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("a.npy", lambda path: np.save(path, np.array([[1], [2, 3]], object)), "pickled"),
        ("a.npz", lambda path: np.savez(path, np.array([[1], [2, 3]], object)), "pickled"),
        ("a.pt", lambda path: path.write_text("x"), "pickles are never loaded"),
        ("a.npy", lambda path: path.write_text("1,2,3,4,5,6"), "no whole .npy file"),
        ("a.npz", lambda path: np.savez(path, x=VALUES, y=VALUES), "tables x, y. Choose"),
        ("a.npy", lambda path: np.save(path, VALUES[0]), r"shape \(3,\)"),
        (
            "a.csv",
            lambda path: path.write_text("1,2,3\n4,5\n6,7,8"),
            "line 2 has nothing under column 3",
        ),
        (
            "a.csv",
            lambda path: path.write_text("1,2\n4,5,6\n6,7,8"),
            "line 1 has nothing under column 3",
        ),
        ("a.csv", lambda path: path.write_text("1,2,3\n4,NA,5\n6,7,8"), 'line 2 has "NA"'),
        (
            "a.csv",
            lambda path: path.write_text("1.5,,3\n4,1,5\n6,7,8"),
            "line 1 has nothing under column 2",
        ),
        ("a.csv", lambda path: path.write_text("#DIV/0!,2\n4.5,1\n6.5,7"), 'line 1 has "#DIV/0!"'),
        ("a.csv", lambda path: path.write_text("1.200;3\n4;5.100\n"), "decimals or thousands"),
        (
            "a.vec",
            lambda path: path.write_text("2 2\na 1.5 2\nb 3.5 4 5.5 6"),
            "line 3 has 5 cells",
        ),
        ("a.csv", lambda path: path.write_text(",1,2,3\n" + "1.5,2.5,3.5,4.5\n" * 3), "or not"),
        ("a.tsv", lambda path: path.write_text("1,200\t3\n4\t5,000\n"), "decimals or thousands"),
        ("a.parquet", lambda path: pd.DataFrame({"e": [[1], [2, 3]]}).to_parquet(path), "row 2"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(InputError, match=cause):
        read_vectors(tmp_path / name)


@pytest.mark.parametrize("name", ["a.npz", "lists.parquet", "bare.csv"])
def test_the_limit_holds(tmp_path, monkeypatch, name):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, "NUMBERS", 20)
    with pytest.raises(InputError, match="passes the limit"):
        read_vectors(tmp_path / name)
