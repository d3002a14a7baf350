"""Line up several sets of predictions, so that a row is the same case in each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from curvimeter.errors import InputError, setting


@dataclass(frozen=True)
class Cases:
    """One set of predictions, with whatever says which case each is."""

    confidence: np.ndarray
    correct: np.ndarray
    groups: np.ndarray | None = None
    labels: np.ndarray | None = None  # the true classes
    ids: np.ndarray | None = None  # each different
    positive: str | None = None  # the class whose chance the scores are, if they are no confidences
    reading: list[str] = field(default_factory=list)

    def in_order(self, rows: np.ndarray) -> "Cases":
        arrays = {name: value for name, value in vars(self).items() if type(value) is np.ndarray}
        return replace(self, **{name: array[rows] for name, array in arrays.items()})


def paired(named: Mapping[str, Cases]) -> tuple[dict[str, Cases], str]:
    """All in one order, with the same groups, and how they were paired, in words."""
    _check_same_kind(named)
    has_ids = all(cases.ids is not None for cases in named.values())
    lined_up = _by_id(named) if has_ids else _by_row(named)
    is_checked = _check_labels(lined_up, has_ids)
    groups = _shared_groups(lined_up)
    how = "by id" if has_ids else "by row"
    if is_checked:
        how += ", and their labels agree"
    elif not has_ids:
        how += ", with no labels to check that by"
    return {name: replace(cases, groups=groups) for name, cases in lined_up.items()}, how


def _check_same_kind(named: Mapping[str, Cases]) -> None:
    def kind(cases: Cases) -> str:
        return f"the chance of class {cases.positive}" if cases.positive else "confidences"

    (first, reference), *others = named.items()
    for name, cases in others:
        if cases.positive != reference.positive:
            raise InputError(
                f"{first} holds {kind(reference)}, and {name} {kind(cases)}, whose errors cannot "
                "be compared. Save both alike."
            )


def _by_row(named: Mapping[str, Cases]) -> dict[str, Cases]:
    (first, reference), *others = named.items()
    for name, cases in others:
        if len(cases.correct) != len(reference.correct):
            raise InputError(
                f"{first} has {len(reference.correct):,} predictions and {name} has "
                f"{len(cases.correct):,}, so they cannot be paired. Give both the same cases."
            )
    return dict(named)


def _by_id(named: Mapping[str, Cases]) -> dict[str, Cases]:
    ids = {name: np.asarray(cases.ids) for name, cases in named.items()}
    first, *others = ids
    for name in others:
        for holder, lacker in (first, name), (name, first):
            if len(missing := np.setdiff1d(ids[holder], ids[lacker])):
                raise InputError(
                    f"{lacker} lacks {len(missing):,} of the ids in {holder}, such as "
                    f'"{missing[0][:30]}", so they cannot be paired. Give both the same cases, or '
                    f"set {setting('id')} to none to pair by row."
                )
    return {name: cases.in_order(np.argsort(ids[name])) for name, cases in named.items()}


def _check_labels(named: Mapping[str, Cases], has_ids: bool) -> bool:
    """Whether all have labels. It refuses any that disagree."""
    labels = {name: cases.labels for name, cases in named.items() if cases.labels is not None}
    first = next(iter(labels), "")
    for name, own_labels in labels.items():
        differ = np.flatnonzero(own_labels != labels[first])
        if not len(differ):
            continue
        row, ids = differ[0], named[first].ids
        where = f'id "{ids[row][:30]}"' if has_ids and ids is not None else f"row {row + 1:,}"
        cure = "Give both the same labels."
        if not has_ids:
            cure = "Put both in one order, or give each case an id in both."
        raise InputError(
            f"{first} and {name} disagree on the true label of {len(differ):,} cases, first at "
            f"{where} ({labels[first][row]!s:.20} and {own_labels[row]!s:.20}), so they cannot be "
            f"paired. {cure}"
        )
    return len(labels) == len(named)


def _shared_groups(named: Mapping[str, Cases]) -> np.ndarray | None:
    """Those of any set that has them. Their names may differ, but not their members."""
    groups = {name: cases.groups for name, cases in named.items() if cases.groups is not None}
    first = next(iter(groups), "")
    for name, labels in groups.items():
        together = len(set(zip(labels, groups[first], strict=True)))
        if not together == len(set(labels)) == len(set(groups[first])):
            raise InputError(
                f"{first} and {name} group their cases differently, so they cannot be paired. "
                f"Put both in one order, or set {setting('group')}."
            )
    return groups.get(first)
