"""Predictions with a score for each class, of which the top one is judged."""

import numpy as np

from curvimeter.errors import InputError, setting
from curvimeter.io.columns import column_place
from curvimeter.io.predictions.names import class_families, class_name, named_for
from curvimeter.io.predictions.roles import Forecast, Roles
from curvimeter.io.scales import SCALE_WORDS, top_classes

Classes = dict[str, int]  # the column of each


def by_classes(roles: Roles, label: int) -> Forecast | None:
    """None if the file has no such scores."""
    labels = roles.classes(label)
    listed = None if roles.file.classes else _column_of_lists(roles)
    classes = _columns_of_classes(roles, set(labels)) if listed is None else {}
    places = list(classes.values()) if listed is None else [listed]
    if not places:
        return None
    rows = roles.numbers(places)
    if rows.shape[1] < 2:
        roles.places.setdefault("confidence", places[0])
        return None
    names = list(classes) or list(map(str, range(rows.shape[1])))
    if unknown := set(labels) - set(names):
        raise InputError(
            f'{roles.file.path} has the label "{min(unknown)[:30]}", and scores only for the '
            f"classes from {names[0]} to {names[-1]}. Name the labels as those."
        )
    chances, top, scale = top_classes(rows, roles.said_of(places[0]))
    how = f"{SCALE_WORDS[scale]} of {len(names):,} classes, with {roles.table.name_of(label)}"
    return Forecast(chances, roles.agreement(np.array(names)[top], labels), how)


def _column_of_lists(roles: Roles) -> int | None:
    """Such as `logits`, or a Trainer's `predictions`."""
    header = roles.table.header
    named = [*named_for("confidence", header), *named_for("prediction", header)]
    places = (
        [roles.places["confidence"]] if roles.file.confidence else [a for p in named for a in p]
    )
    return next(filter(roles.holds_lists, places), None)


def _columns_of_classes(roles: Roles, labels: set[str]) -> Classes:
    if roles.file.classes:
        names = [name.strip() for name in roles.file.classes.split(",")]
        places = [column_place(roles.file.path, roles.header, n, "classes") for n in names]
        whole = [family for family in class_families(names) if len(family) == len(names)]
        return dict(zip(whole[0] if whole else map(class_name, names), places, strict=False))
    if roles.file.confidence:
        return {}
    families = class_families(roles.table.header)
    if fitting := [family for family in families if labels <= family.keys()]:
        return fitting[0]
    if families and roles.score() is None:
        return families[0]  # for the refusal to name
    return _bare_classes(roles, labels)


def _bare_classes(roles: Roles, labels: set[str]) -> Classes:
    """Columns named as the labels are. Another column may be a class that no label has."""
    free = (at for at in roles.table.sampled_columns if at not in roles.places.values())
    named = {class_name(roles.table.heading(at)): at for at in filter(roles.holds_numbers, free)}
    if len(labels) < 2 or not labels <= named.keys():
        return {}
    present = {name: at for name, at in named.items() if name in labels}
    possible = {
        name: at for name, at in named.items() if name in labels or roles.holds_fractions(at)
    }
    if present == possible:
        return present
    for classes in possible, present:
        sums = roles.numbers(list(classes.values())).sum(axis=1)
        if any(np.allclose(sums, total, rtol=0.03) for total in (1, 100)):
            return classes
    other = roles.table.name_of(min({*possible.values()} - {*present.values()}))
    example = ",".join(roles.table.heading(at) for at in list(possible.values())[:8])
    raise InputError(
        f"{roles.file.path}: {other} may be a class that no label has, or something else. "
        f"Set {setting('classes')} to the columns that are classes, such as {example}."
    )
