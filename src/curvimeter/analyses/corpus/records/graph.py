"""The files of the bigram graph, which `token_graph.py` reads and writes."""

from curvimeter.analyses.corpus.parameters import IN_CORPUS
from curvimeter.io.records import File

GRAPHML = File("graphml", IN_CORPUS + "graph.graphml")
GRAPH = File("graph", IN_CORPUS + "graph.npz")
