from curvimeter.analyses.vectors.parameters import VECTORS, P, VectorsParams, Work
from curvimeter.analyses.vectors.records import MeasuredVectors
from curvimeter.errors import concerning
from curvimeter.pipeline.stage import Change, Needs, Stage

_TOY_EMBEDDINGS = 100_000  # numbers in all


def _needs(params: VectorsParams, _: str) -> Needs:
    return Needs(mem_mb=8000, runtime=120, seconds=15, threads=params.threads.corpus, weights=True)


@Stage(
    each=[VECTORS],
    writes=[MeasuredVectors],
    uses=[P.seed, P.vectors[VECTORS.key]],
    needs=_needs,
    changes=[Change("0.3.0", "it could misread the file, or be fooled by repeats or noise")],
)
def vector_geometry(work: Work) -> None:
    """Dimension and curvature of a table of vectors, against a ladder of flat nulls."""
    from curvimeter.analyses.vectors.measure.geometry import measure_vectors
    from curvimeter.io.paths import shown
    from curvimeter.toolkit.vector_tables import read_table

    entry = work.params.vectors[work.key]
    source = str(entry.model or entry.path)
    table = read_table(entry, work.job.model, entry.label_column, entry.label_file)
    with concerning(source):
        measured = measure_vectors(
            table.values,
            entry.metric,
            labels=table.labels,
            names=table.names,
            sample=entry.sample,
            seed=work.params.seed,
            threads=work.threads,
        )
    measured.source = shown(source)
    measured.of_a_toy = bool(entry.model) and table.values.size < _TOY_EMBEDDINGS
    measured.revisions = table.revisions
    measured.reading = table.reading
    work.write(measured)
