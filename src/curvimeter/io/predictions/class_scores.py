"""Predictions with a score for each class, of which the top one is judged."""

from itertools import chain

import numpy as np

from curvimeter.errors import InputError, setting
from curvimeter.io.columns import column_place
from curvimeter.io.predictions.names import class_families, class_name, named_for
from curvimeter.io.predictions.roles import Forecast, Roles
from curvimeter.io.scales import SCALE_WORDS, top_classes

Classes = dict[str, int]  # the column of each


def by_classes(roles: Roles, label: int) -> Forecast | None:
    """The forecast of each row's top class, or None if the file has no score for each class."""
    labels = roles.classes(label)
    list_column = None if roles.file.classes else _column_of_lists(roles)
    if list_column is None:
        classes = _columns_of_classes(roles, set(labels))
        places = list(classes.values())
    else:
        classes = {}
        places = [list_column]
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
    read_as = f"{SCALE_WORDS[scale]} of {len(names):,} classes, with {roles.table.name_of(label)}"
    return Forecast(chances, roles.agreement(np.array(names)[top], labels), read_as, labels)


def _column_of_lists(roles: Roles) -> int | None:
    """The place of a column with a list of scores a row, like `logits` or `predictions`."""
    header = roles.table.header
    if roles.file.confidence:
        places = [roles.places["confidence"]]
    else:
        places = list(chain(*named_for("confidence", header), *named_for("prediction", header)))
    return next(filter(roles.holds_lists, places), None)


def _columns_of_classes(roles: Roles, labels: set[str]) -> Classes:
    if roles.file.classes:
        names = [name.strip() for name in roles.file.classes.split(",")]
        places = [column_place(roles.file.path, roles.header, name, "classes") for name in names]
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
    free = (place for place in roles.table.sampled_columns if place not in roles.places.values())
    named = {
        class_name(roles.table.heading(place)): place for place in filter(roles.holds_numbers, free)
    }
    if len(labels) < 2 or not labels <= named.keys():
        return {}
    present = {name: place for name, place in named.items() if name in labels}
    possible = {
        name: place
        for name, place in named.items()
        if name in labels or roles.holds_fractions(place)
    }
    if present == possible:
        return present
    for classes in possible, present:
        sums = roles.numbers(list(classes.values())).sum(axis=1)
        if any(np.allclose(sums, total, rtol=0.03) for total in (1, 100)):
            return classes
    other = roles.table.name_of(min({*possible.values()} - {*present.values()}))
    example = ",".join(roles.table.heading(place) for place in list(possible.values())[:8])
    raise InputError(
        f"{roles.file.path}: {other} may be a class that no label has, or something else. "
        f"Set {setting('classes')} to the columns that are classes, such as {example}."
    )
