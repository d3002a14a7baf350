"""Keep private text out of a default `dvc push` and out of Git.

Each result that can hold text has a `push:` in `dvc.yaml`. DVC cannot take that from a parameter,
so it is set here, in place, from the `public:` of each source. Before a run, `withhold` turns
flags off. Only after it does `allow_push_of_public_results` turn any on, since until then a file
may still hold the private text of an earlier run.
"""

import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from curvimeter.errors import InputError
from curvimeter.io.gitignore import ignore
from curvimeter.io.paths import expanded
from curvimeter.io.results import write_if_changed
from curvimeter.pipeline import plan
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.settings import HoldsText, Settings, settings_of
from curvimeter.pipeline.withheld import pushed

_DVC_FILE = Path("dvc.yaml")
_PUSH = re.compile(r"(?P<before>- (?P<path>results/\S+):\s+push: )(?P<value>true|false)")
# All of data/, but for the small files through which DVC tracks it.
_DATA_FOLDER = ["/data/**", "!/data/**/", "!/data/**/*.dvc", "!/data/**/.gitignore"]
_WITHHELD = "holds private text, so curvimeter set push to false"


def check_git(params: Settings) -> None:
    """Refuse private text that Git tracks, since ignoring a file then does nothing."""
    if not shutil.which("git"):
        return
    for path in _sources_here(params, quotable=False):
        command = ["git", "--literal-pathspecs", "ls-files", "-z", "--", str(path)]
        listed = subprocess.run(command, capture_output=True).stdout.split(b"\0")
        if any(name and not name.endswith((b".dvc", b".gitignore")) for name in listed):
            raise InputError(
                f"{path} is private text, and Git tracks it. Untrack it with `git rm -r --cached`, "
                "and see CHANGELOG.md for its history. Or if it may be published, give its source "
                "`public: true`."
            )


def ignore_data(folder: Path, private: Sequence[Path] = ()) -> None:
    ignore(folder / ".gitignore", "Private text", private, _DATA_FOLDER)


def withhold(params: Settings) -> None:
    """Keep private text from DVC's push and from Git. Call it before any job."""
    _set_flags({path: False for path, allowed in pushed(params).items() if not allowed})
    private = _sources_here(params, quotable=False)
    ignore_data(Path(), private)
    held_back = dvc_files(private)
    others = dvc_files(_sources_here(params, quotable=True))
    for file in held_back | others:
        _set_push(file, withheld=file in held_back)


def allow_push_of_public_results(jobs: Mapping[str, Job]) -> None:
    """Let DVC push the results that no longer hold private text, once it has recorded a run."""
    present = _flags()
    wanted = pushed(next(iter(jobs.values())).params)
    freed = {path for path, allowed in wanted.items() if allowed and not present.get(path, True)}
    if not freed:
        return
    # A stale file may still hold a source that has been replaced.
    for name in plan.to_run(jobs, plan.stale(jobs)):
        freed -= {file.path for file in jobs[name].stage.files}
    _set_flags(dict.fromkeys(freed, True))


def _flags() -> dict[str, bool]:
    """Each `push:` in `dvc.yaml`, by its file's `path`."""
    if not _DVC_FILE.exists():
        return {}
    matches = _PUSH.finditer(_DVC_FILE.read_text("utf-8"))
    return {_path_of(match): match["value"] == "true" for match in matches}


def _set_flags(flags: Mapping[str, bool]) -> None:
    def flagged(match: re.Match[str]) -> str:
        value = flags.get(_path_of(match), match["value"])
        return match["before"] + str(value).lower()

    if flags and _DVC_FILE.exists():
        if lacking := flags.keys() - _flags().keys():
            raise InputError(
                f"{_DVC_FILE} has no `push:` for {min(lacking)}, which holds private text. "
                "Restore the file, or run `curvimeter upgrade`."
            )
        write_if_changed(_DVC_FILE, _PUSH.sub(flagged, _DVC_FILE.read_text("utf-8")))


def _path_of(match: re.Match[str]) -> str:
    return match["path"].replace("${item.", "{")


def _sources_here(params: Settings, quotable: bool) -> list[Path]:
    """The public (`quotable`) or else the private sources in the study's folder, relative to it."""
    sources = (source for _, source in settings_of(dict(params), HoldsText))
    names = {source.name for source in sources if source.quotable == quotable and source.is_local}
    here = Path.cwd().resolve()
    inside = set()
    for path in map(expanded, names):
        # A link that lies here, and the file that it leads to.
        for place in path.parent.resolve() / path.name, path.resolve():
            if here in place.parents:
                inside.add(place.relative_to(here))
    return sorted(inside)


def dvc_files(sources: Sequence[Path]) -> set[Path]:
    """The files that `dvc add` wrote for a source, a folder around one, or files within one."""
    candidates = []
    for source in sources:
        candidates += [Path(f"{path}.dvc") for path in (source, *source.parents[:-1])]
        candidates += source.rglob("*.dvc")
    return {file for file in candidates if file.is_file()}


def _set_push(file: Path, withheld: bool) -> None:
    """Withhold the data of a `.dvc` file, or undo that if it was curvimeter that withheld it."""
    try:
        content = YAML().load(file)
        (output,) = content["outs"]
    except (YAMLError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{file} is not as `dvc add` writes it. Add its data again.") from error
    if withheld and output.get("push", True):
        output["push"] = False
        content["desc"] = _WITHHELD
    elif not withheld and content.get("desc") == _WITHHELD:
        output.pop("push", None)
        del content["desc"]
    else:
        return
    YAML().dump(content, file)
