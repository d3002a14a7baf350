from curvimeter.analyses.uncertainty.parameters import P, UncertaintyParams, Work
from curvimeter.analyses.uncertainty.records.differences import (
    DIFFERENCES_TABLE,
    SoftmaxDifferences,
)
from curvimeter.analyses.uncertainty.records.states import STATES, SoftmaxRun
from curvimeter.pipeline.stage import Needs, Stage


def _needs(params: UncertaintyParams) -> Needs:
    compared = [P.softmax[name].compare for name in params.compared_models]
    return Needs(uses=compared, idle=not compared)


@Stage(reads=[STATES, SoftmaxRun], writes=[SoftmaxDifferences, DIFFERENCES_TABLE], needs=_needs)
def softmax_differences(work: Work) -> None:
    """Paired differences in curvature between models, raw and at equal entropy."""
    import pandas as pd

    from curvimeter.analyses.uncertainty.measure.differences import Measured, compare_models
    from curvimeter.io.results import read_parquet
    from curvimeter.io.spreadsheets import write_table

    models = {
        name: Measured(
            pd.DataFrame(read_parquet(path)), SoftmaxRun.load(work.each(SoftmaxRun)[name])
        )
        for name, path in work.each(STATES).items()
        if name in work.params.softmax  # which has only those that are compared
    }
    if not work.job.in_study:  # a command's entries are only numbered
        labels = [measured.run.model for measured in models.values()]
        names = [
            f"{label} ({key})" if labels.count(label) > 1 else label
            for key, label in zip(models, labels, strict=True)
        ]
        models = dict(zip(names, models.values(), strict=True))
    differences = compare_models(models)
    work.write(differences)
    write_table(pd.DataFrame(differences.rows), work.path(DIFFERENCES_TABLE))
