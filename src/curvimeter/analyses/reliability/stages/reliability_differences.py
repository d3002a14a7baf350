from curvimeter.analyses.reliability.parameters import P, ReliabilityParams, Work
from curvimeter.analyses.reliability.records.differences import (
    DIFFERENCES_TABLE,
    CalibrationDifferences,
)
from curvimeter.pipeline.stage import Needs, Stage
from curvimeter.toolkit.parameters import bytes_of


def _needs(params: ReliabilityParams) -> Needs:
    entries = params.compared_predictions
    if not entries:
        return Needs(idle=True)
    size = sum(bytes_of(entry.path) for entry in entries.values())
    return Needs(mem_mb=2000 + size // 20_000, uses=[P.reliability[name] for name in entries])


@Stage(writes=[CalibrationDifferences, DIFFERENCES_TABLE], uses=[P.seed], needs=_needs)
def reliability_differences(work: Work) -> None:
    """Paired differences in calibration between files of predictions for the same cases."""
    import pandas as pd

    from curvimeter.analyses.reliability.measure.comparison import compare_predictors
    from curvimeter.analyses.reliability.stages._reading import file_of
    from curvimeter.io.paths import short_names
    from curvimeter.io.predictions.reading import read_predictions
    from curvimeter.io.spreadsheets import write_table

    entries = work.params.reliability  # only those that it uses
    files = [file_of(entry) for entry in entries.values()]
    names = list(entries) if work.job.in_study else short_names([file.path for file in files])
    cases = [read_predictions(file, with_ids=True) for file in files]
    bins = next(iter(entries.values())).bins
    differences = compare_predictors(dict(zip(names, cases, strict=True)), bins, work.params.seed)
    work.write(differences)
    write_table(pd.DataFrame(differences.rows), work.path(DIFFERENCES_TABLE))
