"""Read a file of predictions, and say how."""

import numpy as np

from curvimeter.errors import InputError, setting
from curvimeter.io.columns import MissingColumnError, as_label
from curvimeter.io.predictions.class_scores import by_classes
from curvimeter.io.predictions.names import named_for
from curvimeter.io.predictions.one_score import by_score
from curvimeter.io.predictions.pairing import Cases
from curvimeter.io.predictions.roles import NO_COLUMN, Forecast, PredictionFile, Roles


def read_predictions(file: PredictionFile, with_ids: bool = False) -> Cases:
    roles = Roles(file)
    confidence, correct, read_as, labels, positive = _forecast(roles)
    groups = _groups(roles)
    if groups is not None:
        group_column = roles.table.name_of(roles.places["group"])
        read_as += f", in {len(set(groups)):,} groups by {group_column}"
    ids = _ids(roles) if with_ids else None
    if ids is not None:
        read_as += f", with ids in {roles.table.name_of(roles.places['id'])}"
    notes = roles.table.notes
    notes.say(f"{len(confidence):,} predictions, read as {read_as}")
    return Cases(confidence, correct, groups, labels, ids, positive, notes.for_the_page)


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
    place = None if as_label(roles.file.group) == NO_COLUMN else roles.place("group")
    if place is None:
        return None
    groups = roles.classes(place)
    return groups if roles.file.group or 1 < len(set(groups)) < len(groups) else None


def _ids(roles: Roles) -> np.ndarray | None:
    """Each prediction's id, from the user's column or one like `id` that has no repeats."""
    place = None if as_label(roles.file.id) == NO_COLUMN else roles.place("id")
    if place is None:
        return None
    ids = roles.identifiers(place)
    if len(set(ids) - {""}) == len(ids):
        return ids
    if roles.file.id:
        raise InputError(
            f"{roles.where(place)} has empty or repeated ids. Give each prediction its own."
        )
    return None
