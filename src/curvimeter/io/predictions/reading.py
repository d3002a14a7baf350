"""Read a file of predictions, and say how."""

from typing import NamedTuple

import numpy as np

from curvimeter.errors import InputError, setting
from curvimeter.io.columns import MissingColumnError, as_label
from curvimeter.io.predictions.class_scores import by_classes
from curvimeter.io.predictions.names import named_for
from curvimeter.io.predictions.one_score import by_score
from curvimeter.io.predictions.roles import NO_GROUPS, Forecast, PredictionFile, Roles


class Predictions(NamedTuple):
    confidence: np.ndarray
    correct: np.ndarray
    groups: np.ndarray | None
    reading: list[str]


def read_predictions(file: PredictionFile) -> Predictions:
    roles = Roles(file)
    confidence, correct, read_as = _forecast(roles)
    groups = _groups(roles)
    if groups is not None:
        group_column = roles.table.name_of(roles.places["group"])
        read_as += f", in {len(set(groups)):,} groups by {group_column}"
    notes = roles.table.notes
    notes.say(f"{len(confidence):,} predictions, read as {read_as}")
    return Predictions(confidence, correct, groups, notes.for_the_page)


def _forecast(roles: Roles) -> Forecast:
    file = roles.file
    if file.correct and file.label:
        raise InputError(
            f"{setting('correct')} and {setting('label')} both say what was right. Set one."
        )
    of_one_score = file.correct or file.prediction or file.positive
    if file.classes and (of_one_score or file.confidence):
        raise InputError(
            f"{setting('classes')} goes with a label, and with no option for one score."
        )
    label = roles.place("label")
    by_label = file.label or file.classes or (file.prediction and label is not None)
    correct = None if by_label and not file.correct else roles.place("correct")
    if label is not None:
        roles.pass_over_ignored(label)
        has_outcomes = correct is not None and roles.score() is not None
        if not (of_one_score or has_outcomes):
            forecast = by_classes(roles, label)
            if forecast is not None:
                return forecast
    if label is None and correct is None:
        missing = MissingColumnError(file.path, "correct", roles.header)
        raise InputError(f"{missing} Set {setting('correct')} or {setting('label')}.")
    score = roles.score()
    if score is None:
        if named := named_for("confidence", roles.table.header):
            raise InputError(
                f"{roles.where(named[0][0])} holds no numbers. "
                f"Fill it in, or set {setting('confidence')}."
            )
        missing = MissingColumnError(file.path, "confidence", roles.header)
        raise InputError(
            f"{missing} Set {setting('confidence')}, or {setting('classes')} with a label."
        )
    return by_score(roles, score, label, correct)


def _groups(roles: Roles) -> np.ndarray | None:
    """Each prediction's group, from the user's column or one like `document` that has repeats."""
    place = None if as_label(roles.file.group) == NO_GROUPS else roles.place("group")
    if place is None:
        return None
    groups = roles.classes(place)
    return groups if roles.file.group or 1 < len(set(groups)) < len(groups) else None
