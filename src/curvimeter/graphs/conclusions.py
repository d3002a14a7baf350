"""Sentences that follow from a corpus's numbers. Each question has one primary statistic."""

from curvimeter.files.results import Json
from curvimeter.graphs.inference import against_null

SAME = "no different from the null"
UNTESTABLE = "undefined on this graph or its null, so it cannot be tested"
_NOT_TESTED = ("histogram_intra", "histogram_inter", "nodes", "edges", "domain_edges_between")


def compare_all(observed: Json, null: Json) -> Json:
    return {
        key: against_null(observed[key], values)
        for key, values in null.items()
        if key not in _NOT_TESTED
    }


def verdict(subject: str, test: Json | None, null_name: str) -> str:
    if test is None:
        return f"{subject} is {UNTESTABLE}."
    low, high = test["null_interval"]
    side = "above" if test["difference"] > 0 else "below"
    finding = f"{side} the null" if test["different"] else SAME
    size = f", {test['effect_size']:+.1f} SD" if test["effect_size"] is not None else ""
    return (
        f"{subject} is {test['observed']:+.4f}, {finding} ({null_name}: "
        f"{test['null_mean']:+.4f}, 95% range {low:+.4f} to {high:+.4f}{size}, "
        f"p = {test['p_value']:.2g})."
    )


def two_modes(tests: Json, prefix: str, groups: str) -> Json:
    """The article's question: a valley beyond the null's, with the two signs on either side."""
    valley, inside, between = (tests[prefix + key] for key in ("valley", "intra", "inter"))
    if not (valley and inside and between):
        return {"found": None, "sentence": f"The split by {groups} is {UNTESTABLE}."}
    deeper = valley["different"] and valley["difference"] > 0
    signs = inside["observed"] > 0 > between["observed"]
    if deeper:
        shape = "deeper than the null's"
    else:
        shape = "shallower than the null's" if valley["different"] else SAME
    opening = "has" if deeper and signs else "does not have"
    return {
        "found": bool(deeper and signs),
        "sentence": (
            f"By {groups}, curvature {opening} two modes (positive inside, negative between): "
            f"the means are {inside['observed']:+.3f} and {between['observed']:+.3f}, and the "
            f"valley in the density is {valley['observed']:.3f} deep, {shape} "
            f"(rewired: up to {valley['null_interval'][1]:.3f})."
        ),
    }


def embedding_sentences(embeddings: Json) -> dict[str, str]:
    trained, counted = embeddings["trained"], embeddings["pmi_svd"]
    excess = [space["matched_noise"]["mean"] for space in (trained, counted)]
    null_name = "noise with the same covariance"
    graph = f"Mean curvature of the {embeddings['k']}-NN graph of"
    return {
        "trained": verdict(f"{graph} trained embeddings", excess[0], null_name),
        "untrained": verdict(f"{graph} PMI-SVD vectors", excess[1], null_name),
        "language_or_training": (
            f"In nearest-neighbour graphs, mean curvature lies {excess[0]['difference']:+.3f} from "
            f"matched noise for trained embeddings and {excess[1]['difference']:+.3f} for vectors "
            f"from counts alone: {_origin(*excess)}."
        ),
    }


def _origin(trained: Json, counted: Json) -> str:
    if not counted["different"]:
        return (
            "only the trained ones depart from it" if trained["different"] else f"both are {SAME}"
        )
    if not trained["different"]:
        return "only the untrained ones depart from it"
    if trained["difference"] * counted["difference"] > 0:
        return "both depart from it on the same side, so that needs no training"
    return "the two depart from it in opposite directions"
