"""Pair counts, shard by shard. They are integers, so their sum is the same for any shards."""

from functools import partial
from pathlib import Path

from scipy import sparse

from curvimeter.analyses.corpus.parameters import Work
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.progress import progress
from curvimeter.text.cooccurrence import pair_counts
from curvimeter.text.token_table import read_chunks


def count_pairs(work: Work, window: int) -> sparse.csr_array:
    vocabulary, shards = work.read(Vocabulary), work.job.needs.parts

    def count(shard: int) -> sparse.csr_array:
        start = vocabulary.tokens * shard // shards
        stop = vocabulary.tokens * (shard + 1) // shards
        lead = min(window, start)  # tokens of the shard before, which its first ones pair with
        chunks = progress(read_chunks(work.path(TOKENS), start - lead, stop), "counting")
        return pair_counts(chunks, vocabulary.size, window, lead)

    def write(shard: int, path: Path) -> None:
        sparse.save_npz(path, count(shard), compressed=False)

    if shards == 1:
        return count(0)
    units = {f"{shard + 1}-of-{shards}.npz": partial(write, shard) for shard in range(shards)}
    first, *rest = work.units(units).values()
    return sum(map(sparse.load_npz, rest), sparse.load_npz(first))
