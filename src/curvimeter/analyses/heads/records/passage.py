"""The passage that the report colours."""

from dataclasses import field

from curvimeter.analyses.heads.parameters import IN_BRANCH
from curvimeter.io.records import File, Floats, Record


class BranchPassage(Record):
    """Empty for private text, since with the model even the values would reveal the tokens."""

    file = File("passage", IN_BRANCH + "passage.json", quotes=True)
    tokens: list[str] = field(default_factory=list)
    values: dict[str, Floats] = field(default_factory=dict)  # by measure, one a token
