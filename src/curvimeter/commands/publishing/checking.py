"""`verify --against`: fetch a publication's records, and say how this study compares."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from curvimeter import __version__
from curvimeter.commands.publishing.pulling import published_params
from curvimeter.publishing.publication import PARAMS
from curvimeter.publishing.source import opened
from curvimeter.study.parameters import load_params
from curvimeter.study.reproduction import (
    Compared,
    Outcome,
    compare_studies,
    incidental_differences,
)

_RECORDS = ".json", ".csv", ".parquet", ".npz"
_AGREEING = Outcome.IDENTICAL, Outcome.PARTLY_PULLED, Outcome.ROUNDING, Outcome.SPREAD


def check_against(given: str) -> tuple[list[str], bool]:
    """What to tell the user, and whether every result agrees. It writes nothing in the study."""
    here = load_params()
    with TemporaryDirectory() as temporary, opened(given, Path(temporary, "scratch")) as source:
        folder = Path(temporary, "study")
        records = [
            path
            for path, file in source.publication.files.items()
            if path.startswith("results/") and path.endswith(_RECORDS) and not file.large
        ]
        copies = source.fetch([PARAMS, *records])
        there = published_params(copies[PARAMS], source)
        for path in records:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).symlink_to(copies[path])
        compared = compare_studies(here, there, folder)
    lines = [_answer(compared)]
    width = max(len(result.name) for result in compared)
    for result in compared:
        lines.append(f"  {result.name:{width}}  {result.outcome.value}")
        lines += [f"      {detail}" for detail in result.details]
    allowed = incidental_differences(here, there)
    if source.publication.release != __version__:
        allowed.append(f"release: {__version__} here, {source.publication.release} there")
    if allowed:
        lines.append(f"These differ, and are allowed to: {'; '.join(allowed)}.")
    return lines, all(result.outcome in (*_AGREEING, Outcome.PULLED) for result in compared)


def _answer(compared: Sequence[Compared]) -> str:
    counts = Counter(result.outcome for result in compared)
    agreeing = sum(counts[outcome] for outcome in _AGREEING)
    of_all = f"of {len(compared)} results"
    if counts[Outcome.DIFFERENT]:
        changed = sum(result.changed_verdicts for result in compared)
        answer = f"Not reproduced: there are differences in {counts[Outcome.DIFFERENT]} {of_all}."
        return f"{answer} Verdicts that differ: {changed}." if changed else answer
    if counts[Outcome.UNCOMPARED]:
        return (
            f"Not reproduced in full: {counts[Outcome.UNCOMPARED]} {of_all} could not be compared."
        )
    if not agreeing:
        return "Nothing was computed here: every result is a pulled copy, and matches its source."
    if counts[Outcome.PULLED] or counts[Outcome.PARTLY_PULLED]:
        return (
            f"Reproduced, as far as it was computed here: {agreeing} {of_all}. No verdict differs."
        )
    return "Reproduced: every result agrees, and no verdict differs."
