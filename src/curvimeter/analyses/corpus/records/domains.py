"""A corpus's domains side by side, at equal numbers of tokens."""

from curvimeter.analyses.corpus.parameters import IN_CORPUS
from curvimeter.analyses.corpus.records.differences import Differences
from curvimeter.io.records import File


class ByDomain(Differences):
    """Each of `corpora` is a domain. There are none if some domain was too small to give edges."""

    file = File("domains", IN_CORPUS + "domains.json")
    domains: int = 0  # that the corpus has, with those left out
