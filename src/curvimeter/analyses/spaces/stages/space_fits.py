from curvimeter.analyses.spaces.parameters import SPACES, P, SpacesParams, Work
from curvimeter.analyses.spaces.records import COORDINATES, TABLE, Fitted
from curvimeter.pipeline.stage import Needs, Stage


def _needs(params: SpacesParams, _: str) -> Needs:
    return Needs(mem_mb=4000, runtime=120, seconds=30, threads=params.threads.corpus, weights=True)


@Stage(
    each=[SPACES],
    writes=[Fitted, TABLE, COORDINATES],
    uses=[P.seed, P.spaces[SPACES.key]],
    needs=_needs,
)
def space_fits(work: Work) -> None:
    """Euclidean, hyperbolic and spherical fits of a graph or a table, against their nulls."""
    import pandas as pd

    from curvimeter.analyses.spaces.measure.spaces import measure_spaces
    from curvimeter.analyses.spaces.stages._reading import read_subject
    from curvimeter.io.paths import shown
    from curvimeter.io.spreadsheets import write_table

    entry, seed = work.params.spaces[work.key], work.params.seed
    subject, reading, revisions = read_subject(entry, seed, work.job.model)
    record, fits = measure_spaces(
        subject, entry.dimensions, entry.sample, entry.replicates, seed, work.threads
    )
    record.source, record.revisions = shown(str(entry.model or entry.path)), revisions
    record.reading = reading + record.reading
    work.write(record)
    write_table(pd.DataFrame(record.rows), work.path(TABLE))
    work.path(COORDINATES).mkdir(exist_ok=True)
    for fit in fits:
        write_table(fit.table(), work.path(COORDINATES) / fit.filename)
