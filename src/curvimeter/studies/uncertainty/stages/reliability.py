from dataclasses import field

from curvimeter.pipeline.stage import Change, File, Needs, Record, Stage
from curvimeter.studies.parameters import IN_RELIABILITY, RELIABILITY, P, Params, Work, bytes_of


class Reliability(Record):
    """What `calibration_report` gives, for a file."""

    file = File("calibration", IN_RELIABILITY + "calibration.json")
    source: str
    ece: float
    ece_low: float
    ece_high: float
    ece_floor: float
    brier: float
    brier_low: float
    brier_high: float
    accuracy: float
    confidence: float
    predictions: int
    groups: int
    bins: int
    reliability: dict[str, list[float]]
    reading: list[str] = field(default_factory=list)  # what was made of the file


def _needs(params: Params, name: str) -> Needs:
    return Needs(mem_mb=2000 + bytes_of(params.reliability[name].path) // 20_000)


@Stage(
    each=[RELIABILITY],
    writes=[Reliability],
    uses=[P.seed, P.reliability[RELIABILITY.key]],
    needs=_needs,
    changes=[Change("0.3.0", "it could misread the file, and its interval was too narrow")],
)
def reliability(work: Work) -> None:
    """The calibration of a file of anyone's predictions."""
    from curvimeter.io.paths import expanded
    from curvimeter.io.predictions.reading import read_predictions
    from curvimeter.io.predictions.roles import PredictionFile
    from curvimeter.stats.reliability import calibration_report

    own = work.params.reliability[work.key]
    path = expanded(own.path)
    options = {key: str(x) for key, x in own if x is not None and key not in ("path", "bins")}
    read = read_predictions(PredictionFile(path, **options))  # type: ignore[arg-type]
    found = calibration_report(
        read.confidence, read.correct, read.groups, bins=own.bins, seed=work.params.seed
    )
    work.write(Reliability(source=path.name, reading=read.reading, **vars(found)))
