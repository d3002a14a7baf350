"""Fix each hub name at one commit for a whole study, so that its jobs cannot mix revisions."""

from pathlib import Path

from curvimeter.io.records import File, Record
from curvimeter.io.results import replacing


class Commits(Record):
    """What each `NAME@REVISION` meant when the study first used it. It belongs in Git."""

    file = File("commits", "revisions.json")
    commits: dict[str, str]


def known_commits() -> dict[str, str]:
    path = Path(Commits.file.path)
    return Commits.load(path).commits if path.exists() else {}


def keep_commits(commits: dict[str, str]) -> None:
    """Add the commits to the study's file. A name that is there already keeps its commit."""
    known = known_commits()
    if commits.keys() - known.keys():
        with replacing(Path(Commits.file.path)) as temporary:
            Commits(commits=dict(sorted((commits | known).items()))).save(temporary)
