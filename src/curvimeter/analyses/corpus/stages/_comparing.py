"""The comparison as a job, in a study or for the command."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
from scipy import sparse

from curvimeter.analyses.corpus.measure.comparison import Tokenized, compare
from curvimeter.analyses.corpus.measure.replicates import Replicator
from curvimeter.analyses.corpus.parameters import Work
from curvimeter.analyses.corpus.records.differences import DIFFERENCES_TABLE
from curvimeter.analyses.corpus.records.positions import PMI
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.io.spreadsheets import write_table
from curvimeter.text.token_table import read_chunks


def write_differences(work: Work, names: Mapping[str, str]) -> None:
    """`names` says what the results call the corpus of each key."""
    corpora = {}
    for key, name in names.items():
        pmi = sparse.load_npz(work.each(PMI)[key]) if work.params.graph.pmi_floor else None
        vocabulary = Vocabulary.load(work.each(Vocabulary)[key])
        read = partial(read_chunks, work.each(TOKENS)[key])
        corpora[key] = Tokenized(name, vocabulary, read, pmi)
    differences = compare(corpora, Replicator(work.params, work.threads, work.results))
    work.write(differences)
    write_table(pd.DataFrame(differences.rows), work.path(DIFFERENCES_TABLE))
