"""What the names of columns propose."""

import re

from curvimeter.io.cells import Cells
from curvimeter.io.columns import as_label, plain_name
from curvimeter.io.scales import Scale

_PROBABILITY = "probabilit(?:y|ies)|probas?|probs?|p"
# For each role, patterns of names. Those that come first win, and two of one pattern are a doubt.
USUAL = {
    "confidence": (
        r"confidences?|conf|(pred|predicted|prediction|top|max)_?(conf|confidence)",
        rf"((y|pred|y_pred|predicted|top|max)_?)?({_PROBABILITY})",
        r"((y|pred|prediction)_)?scores?|log_?probs?|logits?",
    ),
    "correct": (r"(is_?)?correct|hit", r"outcomes?"),
    "label": (
        r"(true|gold|actual)_?(label|class)s?|gold|y_?true|ground_?truth|truth|actual",
        r"labels?|label_ids",
        r"targets?|y",
    ),
    "prediction": (r"(y_?)?(pred|predicted|prediction)s?(_?(label|class))?s?|y_?hat",),
    "id": (r"u?u?id|(example|sample|item|case|image|question|row)_?id", r"idx|index|file_?name"),
    "group": (r"groups?", r"(doc|document|group|passage)s?(_?id)?"),
}
_FAMILY = rf"(?P<family>logits?|log_?probs?|{_PROBABILITY}|scores?)"
_OF_A_CLASS = [
    re.compile(rf"{_FAMILY}(?:[_.-]?class)?(?:[_.-]|(?=\d))(?P<class>.+)"),
    re.compile(rf"(?P<class>.+)_{_FAMILY}"),
    re.compile(r"(?P<family>(?:class_?)?)(?P<class>\d+)"),
]
_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def class_name(cell: object) -> str:
    """One spelling for 1, 1.0 and true, and for `New York` and `new_york`."""
    name = re.sub(r"^\+?(-?\d+)([.,]0+)?$", r"\1", plain_name(as_label(cell)).replace("−", "-"))
    return _TRUTHS.get(name, name)


def proposed_scale(name: str) -> Scale | None:
    plain = plain_name(name)
    if re.search("log_?prob", plain):
        return "logprob"
    if "logit" in plain:
        return "logit"
    return "probability" if re.search(r"prob|^p($|[\d_.-])", plain) else None


def named_for(role: str, header: Cells) -> list[list[int]]:
    """The places of the columns whose names propose the role, pattern by pattern."""
    names = list(map(plain_name, header))
    by_pattern = []
    for pattern in USUAL[role]:
        places = [place for place, name in enumerate(names) if re.fullmatch(pattern, name)]
        if places:
            by_pattern.append(places)
    return by_pattern


def class_families(header: Cells) -> list[dict[str, int]]:
    """Sets of columns such as p_cat and p_dog, each with the place of every class."""
    families: dict[str, dict[str, int]] = {}
    for place, name in enumerate(map(plain_name, header)):
        for pattern in _OF_A_CLASS:
            if match := pattern.fullmatch(name):
                classes = families.setdefault(match["family"], {})
                classes[class_name(match["class"])] = place
                break
    # A file may hold both. Probabilities need no further assumption, so they come first.
    order = sorted(families, key=lambda family: proposed_scale(family) != "probability")
    return [families[family] for family in order if len(families[family]) > 1]
