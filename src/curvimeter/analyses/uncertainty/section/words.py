"""The answer on a model's own predictions, and its methods."""

from dataclasses import replace

from matplotlib.figure import Figure

from curvimeter.analyses.uncertainty.records.states import UNRELATED, SoftmaxRun
from curvimeter.analyses.uncertainty.records.verdict import AgainstNull, Curvature, SoftmaxVerdict
from curvimeter.report.glance import Mark, strip
from curvimeter.report.section import Answer
from curvimeter.report.words import BARELY_TRAINED, listed, named, number, predicts_poorly
from curvimeter.stats.bootstrap import MIN_DOCUMENTS, side_of

DIRECTIONS = {"sectional": "Over all planes", "along_text": "In the plane along the text"}
NULLS = {
    "dealt": "shuffled probabilities",
    "gaussian": "a random output layer",
    "untrained": "the untrained model",
    UNRELATED: "planes from unrelated text",
}
SHAPES = {"positive": "curved like a sphere", "negative": "curved like a saddle", "flat": "flat"}
DRAW_MARGIN, DRAW_SHARE = 0.02, 0.05  # the greater of the first, and that share of the null
LEADING_DIRECTIONS = "10"  # the number of them that the words speak of
_SHUFFLED = "when the probabilities are shuffled among the words"


def answer(run: SoftmaxRun, verdict: SoftmaxVerdict) -> Answer:
    is_poor = predicts_poorly(run.perplexity, run.vocabulary)
    return replace(_answer(verdict), warning=BARELY_TRAINED if is_poor else "")


def _answer(verdict: SoftmaxVerdict) -> Answer:
    overall = verdict.curvature["sectional"]
    if overall["median"]["interval"] is None:
        reason = (
            f"It needs predictions from {MIN_DOCUMENTS} documents or passages, and these come "
            f"from {verdict.units}. Ask for more states, or if the text is short, add more."
        )
        return Answer("It cannot be tested.", reason)
    median = f"a median curvature of {number(overall['median']['value'], '+.2f')}"
    if overall["verdict"] == "flat":
        return Answer("Flat.", f"Its predictions lie in a space with {median}.")
    if overall["verdict"] not in SHAPES:
        reason = (
            f"Its predictions give {median}, whose sign is unsure. More of them would narrow it."
        )
        return Answer("It is unresolved.", reason)
    shape = (
        "Averaged over all directions in which the hidden state can move, it is "
        f"{SHAPES[overall['verdict']]}, with {median}."
    )
    said, why = _with_shuffled_probabilities(overall)
    side = 1 if overall["verdict"] == "positive" else -1
    caveats = []
    leading = verdict.leading.get(LEADING_DIRECTIONS)
    if leading and side == -1 and side_of(leading["model"]) > 0:
        caveats.append(
            f"In the few directions that change a prediction most, it is {SHAPES['positive']}"
            f"{', shuffled or not' if null_shares_its_sign(leading) else ''}."
        )
    untrained = overall["nulls"].get("untrained")
    if untrained and is_tested(untrained):
        of_the_untrained = "is not shown to be less curved"
        if side_against("untrained", untrained) == side:
            share = untrained["share"]["value"]
            of_the_untrained = (
                f"has {share:.0%} of the curvature" if share > 0 else "has the other sign"
            )
        caveats.append(f"An untrained model of equal confidence {of_the_untrained}.")
    return Answer(said, f"{shape} {why}", caveats)


def at_a_glance(verdict: SoftmaxVerdict) -> Figure:
    overall = verdict.curvature["sectional"]
    dealt = overall["nulls"].get("dealt")
    if dealt and is_tested(dealt) and overall["verdict"] in ("positive", "negative"):
        shuffled = Mark.of("With its probabilities shuffled", dealt["share"], is_null=True)
        marks = [Mark("The model", [1]), shuffled]
        return strip(marks, "share of the model's curvature", from_zero=True, percent=True)
    marks = [Mark.of("The model", overall["median"])]
    return strip(marks, "median curvature (0 is flat)", from_zero=True)


def methods(run: SoftmaxRun, verdict: SoftmaxVerdict) -> str:
    said = (
        f"The sectional curvature of the Fisher metric of {run.model}'s softmax ({run.precision}, "
        f"{verdict.dimension:,} dimensions) was measured at {verdict.states:,} states of "
        f"{named(run.sources[0])}."
    )
    if nulls := verdict.curvature["along_text"]["nulls"]:
        names = listed(
            [f"{NULLS[null]} ({test['states']:,} states)" for null, test in nulls.items()]
        )
        said += f" Medians were set against {names}, at equal entropy."
    if verdict.curvature["sectional"]["median"]["interval"]:
        said += f" The 95% intervals are from a bootstrap over {verdict.units:,} {run.units}."
    return said


def side_against(null: str, test: AgainstNull) -> int:
    """+1 if the model lies above the null, −1 if below, and 0 if they cannot be told apart.

    Random weights are drawn once, and two draws differ by more than an interval over documents
    allows. So a difference from them must also pass a margin.
    """
    margin = 0.0
    if null in ("untrained", "gaussian") and is_tested(test):
        margin = max(DRAW_MARGIN, DRAW_SHARE * abs(test["median"]["value"]))
    if side_of(test["difference"], margin) > 0:
        return 1
    return -1 if side_of(test["difference"], -margin) < 0 else 0


def is_tested(test: AgainstNull) -> bool:
    return test["difference"]["interval"] is not None


def null_shares_its_sign(test: AgainstNull) -> bool:
    return is_tested(test) and side_of(test["median"]) == side_of(test["model"])


def _with_shuffled_probabilities(curvature: Curvature) -> tuple[str, str]:
    """The verdict on a space that is curved, and why."""
    dealt = curvature["nulls"].get("dealt")
    if not (dealt and is_tested(dealt)):
        return (
            "Curved, which alone says little.",
            "Nearly any model's is, and this one could not be set against shuffled probabilities.",
        )
    share, (least, _) = dealt["share"]["value"], dealt["share"]["interval"] or (0, 0)
    among = f"In a random {dealt['states']} of the predictions,"
    if of_those := dealt.get("model"):
        among += f" whose median is {number(of_those['value'], '+.2f')},"
    if not side_of(dealt["difference"]):
        return (
            "Curved, but not shown to be for anything that it learned.",
            f"{among} the curvature cannot be told from what remains {_SHUFFLED}.",
        )
    if share > 1:
        return "Curved, but less than by chance.", f"{among} it is more curved still {_SHUFFLED}."
    if share <= 0:
        return "Curved, and otherwise than by chance.", f"{among} it changes sign {_SHUFFLED}."
    remains = f"{among} about {share:.0%} of the curvature remains {_SHUFFLED}"
    if least >= 0.5:
        return (
            "Curved, but that mostly reflects how confident the model is.",
            f"{remains}, which keeps only their confidence.",
        )
    return "Curved, and more than its confidence alone explains.", f"{remains}."
