"""Compare the branches' confidences by a paired bootstrap over test documents."""

from itertools import combinations

from curvimeter.files.results import read_parquet, write_json
from curvimeter.pipeline.runner import Work
from curvimeter.uncertainty.bootstrap import DocumentBootstrap, differences
from curvimeter.uncertainty.calibration import Forecast


def run(work: Work) -> None:
    draws = {}
    for branch, path in work.job.each_input("predictions").items():
        tokens = read_parquet(path, ["document", "confidence", "correct"])
        resampler = DocumentBootstrap(
            tokens["document"], work.params.evaluation.resamples, work.params.seed
        )
        draws[branch] = resampler.draws(Forecast(tokens["confidence"], tokens["correct"]).scores)
    pairs = [
        {"first": first, "second": second, **differences(draws[first], draws[second])}
        for first, second in combinations(draws, 2)
    ]
    write_json(work.output["comparison"], {"first_minus_second": pairs})
