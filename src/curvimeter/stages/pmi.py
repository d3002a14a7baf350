"""Positive PMI over a symmetric window."""

from scipy import sparse

from curvimeter.files.results import read_json
from curvimeter.pipeline.runner import Work
from curvimeter.progress import progress
from curvimeter.text.cooccurrence import pair_counts, positive_pmi
from curvimeter.text.token_table import read_chunks


def run(work: Work) -> None:
    size = read_json(work.input("vocabulary"))["size"]
    chunks = progress(read_chunks(work.input("tokens")), "counting", unit=" chunks")
    pmi = positive_pmi(pair_counts(chunks, size, work.params.pmi.window))
    sparse.save_npz(work.output["pmi"], pmi, compressed=False)
