from curvimeter.analyses.reliability.parameters import RELIABILITY, P, ReliabilityParams, Work
from curvimeter.analyses.reliability.records.calibration import Calibration
from curvimeter.pipeline.stage import Change, Needs, Stage
from curvimeter.toolkit.parameters import bytes_of


def _needs(params: ReliabilityParams, name: str) -> Needs:
    return Needs(mem_mb=2000 + bytes_of(params.reliability[name].path) // 20_000)


@Stage(
    each=[RELIABILITY],
    writes=[Calibration],
    uses=[P.seed, P.reliability[RELIABILITY.key]],
    needs=_needs,
    changes=[Change("0.3.0", "it could misread the file, and its interval was too narrow")],
)
def reliability(work: Work) -> None:
    """The calibration of a file of anyone's predictions."""
    from curvimeter.analyses.reliability.measure.calibration import measure_calibration
    from curvimeter.analyses.reliability.stages._reading import file_of
    from curvimeter.io.predictions.reading import read_predictions

    entry = work.params.reliability[work.key]
    file = file_of(entry)
    read = read_predictions(file)
    calibration = measure_calibration(
        read.confidence, read.correct, read.groups, bins=entry.bins, seed=work.params.seed
    )
    calibration.source = file.path.name
    calibration.reading = read.reading + calibration.reading
    work.write(calibration)
