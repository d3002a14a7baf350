import re
from typing import Annotated, Literal

from typer import Argument, Option

from curvimeter.errors import InputError
from curvimeter.threads import thread_count
from curvimeter.toolkit import options


def spaces(
    file: Annotated[str, Argument(help="A graph, a table of distances or vectors, or a model.")],
    out: options.Folder,
    dimensions: Annotated[str, Option(help="Those to try, with commas between.")] = "2,5,10",
    kind: Annotated[
        Literal["graph", "vectors"] | None,
        Option(case_sensitive=False, help="What the file holds; else its contents show it."),
    ] = None,
    length: Annotated[str | None, Option(help="A graph's column of distances.")] = None,
    unweighted: Annotated[bool, Option("--unweighted", help="Count a graph's hops.")] = False,
    metric: options.Metric = None,
    array: options.Array = None,
    columns: options.Columns = None,
    public: options.Public = False,
    sample: Annotated[int, Option(help="The most points that are fitted.")] = 1500,
    replicates: Annotated[int, Option(help="Draws of each null.")] = 39,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Which space holds the distances best, and whether that is more than chance gives."""
    from curvimeter.analyses.spaces.declaration import TOPIC
    from curvimeter.analyses.spaces.parameters import SpacesParams
    from curvimeter.toolkit.one_shot import ENTRY, OneShot, file_or_model

    if not re.fullmatch(r"\s*\d+([,\s]+\d+)*\s*", dimensions):
        raise InputError(f"--dimensions is {dimensions:.40}. List whole numbers, as in 2,5,10.")
    origin, revisions = file_or_model(file)
    entry = {
        **origin,
        "dimensions": list(map(int, re.findall(r"\d+", dimensions))),
        "kind": kind,
        "length": length,
        "unweighted": unweighted,
        "metric": metric,
        "array": array,
        "columns": columns,
        "public": public,
        "sample": sample,
        "replicates": replicates,
        "encoding": encoding,
    }
    settings = {
        "spaces": {ENTRY: entry},
        "revisions": revisions,
        "threads": {"corpus": thread_count(threads)},
        "seed": seed,
    }
    OneShot(TOPIC, SpacesParams, settings, out).run_and_print()
