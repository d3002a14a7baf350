"""The tables on the heads' confidence: its calibration, and what curvature adds to it."""

from collections.abc import Mapping
from typing import cast

from curvimeter.analyses.heads.records.baselines import Baselines
from curvimeter.analyses.heads.records.comparison import Comparison
from curvimeter.analyses.heads.records.evaluation import ConfidenceScores, Evaluated
from curvimeter.analyses.heads.section.geometry_tables import HEAD
from curvimeter.analyses.heads.section.words import FLAT_BY_CONSTRUCTION, for_each
from curvimeter.report.rows import where_confidence_errs
from curvimeter.report.tables import Estimated, Number, Row, Table, Words
from curvimeter.stats.bootstrap import Estimate, side_of

Evaluations = Mapping[str, Evaluated]
# What the second article reports on the WikiText-103 test split: ECE, Brier, accuracy, perplexity.
PUBLISHED = {
    "GPT-2 Medium": (0.0236, 0.1618, 0.4224, 21.63),
    "OPT-350M": (0.0241, 0.1595, 0.4008, 24.77),
    "AletheionLLM-v2": (0.0176, 0.1528, 0.3545, 49.42),
}
_RIVALS = {
    "softmax": "the softmax",
    "temperature": "temperature scaling",
    "isotonic": "isotonic regression",
    "mlp": "a plain MLP",
}
_DETECTORS = {
    "curvature": "curvature",
    "curvature_without_distance": "curvature of a head that is not given Mahalanobis distance",
    "max_softmax": "the highest probability",
    "entropy": "entropy",
    "mahalanobis": "Mahalanobis distance",
}
_ALL_ZERO = "it cannot be tested, since curvature is zero everywhere"
_ONE_DOCUMENT = "it cannot be tested, since the test text is one document"


def calibration(evaluations: Evaluations) -> Table:
    methods = {name: each.test["confidence"]["manifold"] for name, each in evaluations.items()}
    for suffix, evaluation in _backbones(evaluations).items():
        methods |= {
            words + suffix: evaluation.test["confidence"][key] for key, words in _RIVALS.items()
        }

    def lowest(score: str) -> str:
        return min(
            methods, key=lambda name: cast(dict[str, Estimate], methods[name])[score]["value"]
        )

    softmax = next(iter(evaluations.values())).test["confidence"]["softmax"]
    where = where_confidence_errs(softmax["reliability"])
    said = (
        f"By the Brier score the best is {lowest('brier')}, and by ECE it is {lowest('ece')}. The "
        "tables below say which gaps are more than chance. "
    )
    said += (
        f"As for the model's own softmax, {where[0].lower()}{where[1:]}"
        if where
        else "The model's own softmax errs clearly in no bin."
    )
    rows: list[Row] = [
        {Words("Confidence"): name, **_scores(each)} for name, each in methods.items()
    ]
    note = "Skill is the Brier score's gain over a constant guess. MCE is the largest gap in a bin."
    return Table("Which confidence is best calibrated?", said, rows, note)


def paired_differences(evaluations: Evaluations, comparison: Comparison) -> Table:
    pairs = [
        (name, words, evaluation.test["manifold_minus"][key])
        for name, evaluation in evaluations.items()
        for key, words in _RIVALS.items()
    ]
    for pair in comparison.first_minus_second:
        pairs.append((str(pair["first"]), str(pair["second"]), cast(dict[str, Estimate], pair)))
    rows: list[Row] = [
        {
            HEAD: name,
            Words("Minus"): other,
            Estimated("Brier score", "+.4f"): difference["brier"],
            Estimated("ECE", "+.4f"): difference["ece"],
        }
        for name, other, difference in pairs
    ]

    def finding(evaluation: Evaluated) -> str:
        differences = {
            key: evaluation.test["manifold_minus"][key]["brier"] for key in ("softmax", "mlp")
        }
        if differences["softmax"]["interval"] is None:
            return _ONE_DOCUMENT
        relations = {-1: "better than", 0: "no different from", 1: "worse than"}
        softmax, mlp = (relations[side_of(difference)] for difference in differences.values())
        return f"the Brier score is {softmax} the softmax's, and {mlp} a plain MLP's"

    said = for_each({name: finding(evaluation) for name, evaluation in evaluations.items()})
    note = "A negative difference favours the head. The MLP has the same inputs, and no geometry."
    return Table("Does geometry improve confidence?", said, rows, note, keys=2)


def models(evaluations: Evaluations, baselines: Baselines) -> Table:
    figures: dict[str, tuple[object, ...]] = {}
    for suffix, evaluation in _backbones(evaluations).items():
        test, softmax = evaluation.test, evaluation.test["confidence"]["softmax"]
        estimates = softmax["ece"], softmax["brier"], test["accuracy"], test["perplexity"]
        figures[f"{evaluation.model['name']}{suffix}"] = tuple(each["value"] for each in estimates)
    for name, scores in baselines.models.items():
        figures.setdefault(
            name, tuple(scores[key] for key in ("ece", "brier", "accuracy", "perplexity"))
        )
    best = min(figures, key=lambda name: cast(float, figures[name][0]))
    said = "No other was measured on this text."
    if len(figures) > 1:
        said = f"Of those measured on this text, {best} has the lowest ECE."
    said += " The published rows are for WikiText-103's test split, so they compare only on that."
    figures |= {f"{name} (published)": published for name, published in PUBLISHED.items()}
    columns = (
        Number("ECE", ".4f"),
        Number("Brier score", ".4f"),
        Number("Accuracy", ".4f"),
        Number("Perplexity", ".2f"),
    )
    rows: list[Row] = [
        {Words("Model"): name, **dict(zip(columns, values, strict=True))}
        for name, values in figures.items()
    ]
    return Table("How does the model's own softmax compare with others?", said, rows)


def detection(evaluations: Evaluations) -> Table:
    rows: list[Row] = [
        {
            HEAD: name,
            Words("Text"): shift.replace("_", " "),
            Words("Detector"): _DETECTORS.get(detector, detector),
            Estimated("AUROC"): scores["auroc"],
            Estimated("False alarms at 95% found"): scores["fpr95"],
        }
        for name, evaluation in evaluations.items()
        for shift, detected in evaluation.detection.items()
        for detector, scores in detected["scores"].items()
    ]

    def finding(evaluation: Evaluated) -> str:
        shifts = evaluation.detection.values()
        above = sum(side_of(shift["scores"]["curvature"]["auroc"], 0.5) > 0 for shift in shifts)
        best = sum(side_of(shift["curvature_minus_best_rival"]) > 0 for shift in shifts)
        return _obstacle(evaluation) or (
            f"it beats chance on {above} of {len(shifts)} texts, and "
            + (f"the best simple score on {best}" if best else "never beats the best simple score")
        )

    said = for_each({name: finding(evaluation) for name, evaluation in evaluations.items()})
    return Table("Does curvature detect shifted text?", said, rows, keys=3)


def on_shifted_text(evaluations: Evaluations) -> Table:
    rows: list[Row] = []
    findings = {}
    for name, evaluation in evaluations.items():
        for shift, split in evaluation.shifted.items():
            for key, words in {"manifold": "the head", "softmax": "the softmax"}.items():
                scores = split["confidence"][key]
                rows.append(
                    {
                        HEAD: name,
                        Words("Text"): shift.replace("_", " "),
                        Words("Confidence"): words,
                        Number("Accuracy"): split["accuracy"]["value"],
                        Estimated("ECE", ".4f"): scores["ece"],
                        Estimated("Brier score", ".4f"): scores["brier"],
                    }
                )
        sides = [
            side_of(split["manifold_minus"]["softmax"]["brier"])
            for split in evaluation.shifted.values()
        ]
        findings[name] = (
            f"the Brier score is better than the softmax's on {sides.count(-1)} of {len(sides)} "
            f"texts, and worse on {sides.count(1)}"
        )
    return Table("Does a head's confidence hold on shifted text?", for_each(findings), rows, keys=3)


def thresholds(evaluations: Evaluations) -> Table:
    rows: list[Row] = [
        {
            HEAD: name,
            Estimated("Errors with one threshold", ".4f"): evaluation.thresholds["risk"]["global"],
            Estimated("With local ones", ".4f"): evaluation.thresholds["risk"]["local"],
            Estimated("Change", "+.4f"): evaluation.thresholds["local_minus_global"],
        }
        for name, evaluation in evaluations.items()
        if evaluation.metric not in FLAT_BY_CONSTRUCTION
    ]
    outcomes = {-1: "yes", 0: "no difference is seen", 1: "they do worse"}
    findings = {
        name: _obstacle(each) or outcomes[side_of(each.thresholds["local_minus_global"])]
        for name, each in evaluations.items()
    }
    kept = next(iter(evaluations.values())).thresholds["coverage"]
    note = (
        f"The error rate among the {kept:.0%} of predictions that are kept. Local thresholds are "
        "one for each quartile of curvature."
    )
    return Table(
        "Do thresholds that follow curvature beat a single one?", for_each(findings), rows, note
    )


def _obstacle(evaluation: Evaluated) -> str | None:
    if evaluation.thresholds["local_minus_global"]["interval"] is None:
        return _ONE_DOCUMENT
    return _ALL_ZERO if evaluation.metric in FLAT_BY_CONSTRUCTION else None


def _backbones(evaluations: Evaluations) -> dict[str, Evaluated]:
    """One evaluation for each model, by what tells that model from the frozen one."""
    by_suffix: dict[str, Evaluated] = {}
    for name, evaluation in evaluations.items():
        is_frozen = evaluation.model["backbone"] == "frozen"
        by_suffix.setdefault("" if is_frozen else f" ({name})", evaluation)
    return by_suffix


def _scores(scores: ConfidenceScores) -> dict[Words, object]:
    return {
        Estimated("ECE", ".4f"): scores["ece"],
        Number("Its floor", ".4f"): scores.get("ece_floor"),
        Estimated("Brier score", ".4f"): scores["brier"],
        Number("Skill"): scores["brier_skill"]["value"],
        Number("Log loss"): scores["log_loss"]["value"],
        Number("AUROC"): scores["auroc"]["value"],
        Number("ECE in equal counts", ".4f"): scores["ece_equal_mass"]["value"],
        Number("MCE"): scores["mce"]["value"],
    }
