"""From an entry under `spaces` to its subject."""

from collections.abc import Callable

from curvimeter.analyses.spaces.measure.given import kind_of_file
from curvimeter.analyses.spaces.measure.subjects import Subject
from curvimeter.analyses.spaces.parameters import Spaces
from curvimeter.errors import concerning
from curvimeter.geometry.graph.named import named_graph
from curvimeter.io.edges import GraphFile
from curvimeter.io.hub import ModelRef
from curvimeter.io.paths import expanded
from curvimeter.toolkit.vector_tables import read_table


def read_subject(
    entry: Spaces, seed: int, model_of: Callable[[str], ModelRef] = ModelRef
) -> tuple[Subject, list[str], dict[str, str]]:
    """With the reader's notes, and any hub commit."""
    path = expanded(str(entry.path))
    if (entry.stated_kind or kind_of_file(path, entry.encoding)) == "graph":
        length = str(entry.length) if entry.length else None
        file = GraphFile(
            path, length, unweighted=entry.unweighted, undirected=True, encoding=entry.encoding
        )
        named = named_graph(file)
        return Subject.of_a_graph(named), named.listed.notes.for_the_page, {}
    table = read_table(entry, model_of)
    with concerning(str(entry.model or entry.path)):
        subject = Subject.of_a_table(table.values, entry.metric, table.names, seed)
    return subject, table.reading, table.revisions
