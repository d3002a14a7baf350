from dataclasses import field
from typing import TYPE_CHECKING

from curvimeter.pipeline.stage import Change, File, Needs, Record, Stage
from curvimeter.studies.parameters import BRANCH, IN_BRANCH, P, Work, of_the_heads
from curvimeter.studies.uncertainty.stages.features import FEATURES
from curvimeter.studies.uncertainty.stages.train import CHECKPOINT, OWN_FEATURES
from curvimeter.studies.uncertainty.stages.windows import Splits

if TYPE_CHECKING:
    from curvimeter.studies.uncertainty.claims import Detection, Thresholds
    from curvimeter.studies.uncertainty.evaluation import SplitScores

FITTED = CHECKPOINT, FEATURES, OWN_FEATURES, Splits
RELIABILITY = File("reliability", IN_BRANCH + "reliability.csv", plot=("confidence", "accuracy"))
# With the model, each row's surprisal names the next token.
PREDICTIONS = File("predictions", f"results/predictions/{BRANCH.key}.parquet", text=of_the_heads)


class Evaluated(Record):
    file = File("evaluation", IN_BRANCH + "eval.json")
    metric: str
    model: dict[str, object]  # the checkpoint's name, backbone, precision and window
    conclusions: dict[str, str]
    temperature: float
    test: "SplitScores"
    shifted: dict[str, "SplitScores"]
    detection: dict[str, "Detection"]
    thresholds: "Thresholds"
    # From `windows.json`, which a reader may not have.
    sources: list[str] = field(default_factory=list)
    reading: list[str] = field(default_factory=list)
    revisions: dict[str, str] = field(default_factory=dict)


@Stage(
    each=[BRANCH],
    reads=FITTED,
    writes=[Evaluated, RELIABILITY, PREDICTIONS],
    uses=[P.seed, P.evaluation],
    needs=Needs(mem_mb=4000, runtime=60, seconds=12),
    changes=[Change("0.3.0", "it quotes the text, and its interval for ECE was too narrow")],
)
def eval(work: Work) -> None:
    """Calibration in and out of distribution, and what curvature adds to it."""
    from curvimeter.io.paths import shown
    from curvimeter.io.results import write_parquet, write_plot_rows
    from curvimeter.progress import progress
    from curvimeter.report.branch_sentences import evaluation_sentences
    from curvimeter.stats.bootstrap import DocumentBootstrap
    from curvimeter.studies.uncertainty import claims, evaluation
    from curvimeter.studies.uncertainty.branches import named_under, read_branch

    checkpoint, features, layout = read_branch(work)
    resampling = work.params.evaluation.resamples, work.params.seed
    shifted = named_under("shifted/", features)
    validation = evaluation.per_token(checkpoint, features["validation"])
    splits, tokens = {}, {}
    for name, part in progress({"test": features["test"], **shifted}.items(), "evaluating"):
        tokens[name] = evaluation.per_token(checkpoint, part)
        baselines = evaluation.baseline_confidences(checkpoint, features["validation"], part)
        confidences = {"manifold": tokens[name]["confidence"], **baselines}
        splits[name] = evaluation.evaluate_split(confidences, part, *resampling)
    test = tokens.pop("test")
    write_parquet(work.path(PREDICTIONS), test)
    bins = splits["test"]["confidence"]["manifold"]["reliability"]
    rows = (dict(zip(bins, row, strict=True)) for row in zip(*bins.values(), strict=True))
    write_plot_rows(work.path(RELIABILITY), list(bins), rows)

    resampler, model = DocumentBootstrap(test["document"], *resampling), dict(checkpoint.model)
    model["name"] = shown(checkpoint.model["name"])
    result = Evaluated(
        metric=checkpoint.kind,
        model={key: model[key] for key in ("name", "backbone", "precision", "window")},
        conclusions={},
        temperature=features["test"]["temperature"][0],
        test=splits.pop("test"),
        shifted=splits,
        detection=evaluation.detect_shifts(validation, test, tokens, *resampling),
        thresholds=claims.local_thresholds(validation, test, resampler),
        sources=list(map(shown, layout.sources)),
        reading=layout.reading,
        revisions=layout.revisions,
    )
    result.conclusions = evaluation_sentences(result)
    work.write(result)
