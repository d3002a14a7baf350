"""Keep private text out of a default `dvc push` and out of Git.

Each result that can hold text has a `push:` in `dvc.yaml`. DVC cannot take that from a parameter,
so it is set here, in place, from the `public:` of each source.
"""

import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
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
    """Ignoring a file does nothing once Git tracks it."""
    for path in _sources_here(params, quotable=False) if shutil.which("git") else ():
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
    """Before any job. What is withheld stays so until `release`."""
    _set_flags({path: False for path, allowed in pushed(params).items() if not allowed})
    private = _sources_here(params, quotable=False)
    ignore_data(Path(), private)
    held_back = {file for path in private for file in _dvc_files(path)}
    others = {file for path in _sources_here(params, quotable=True) for file in _dvc_files(path)}
    for file in held_back | others:
        _set_push(file, withheld=file in held_back)


def release(jobs: Mapping[str, Job]) -> None:
    """Once DVC has recorded a run. A stale file may still hold a source that has been replaced."""
    present = _flags()
    wanted = pushed(next(iter(jobs.values())).params)
    if freed := {
        path for path, allowed in wanted.items() if allowed and not present.get(path, True)
    }:
        running = plan.to_run(jobs, plan.stale(jobs))
        stale = {file.path for name in running for file in jobs[name].stage.files}
        _set_flags(dict.fromkeys(freed - stale, True))


def _flags() -> dict[str, bool]:
    """By each file's `path`."""
    found = _PUSH.finditer(_DVC_FILE.read_text("utf-8")) if _DVC_FILE.exists() else ()
    return {_path_of(own): own["value"] == "true" for own in found}


def _set_flags(flags: Mapping[str, bool]) -> None:
    def flagged(found: re.Match[str]) -> str:
        return found["before"] + str(flags.get(_path_of(found), found["value"])).lower()

    if flags and _DVC_FILE.exists():
        if lacking := flags.keys() - _flags().keys():
            raise InputError(
                f"{_DVC_FILE} has no `push:` for {min(lacking)}, which holds private text. "
                "Restore the file, or run `curvimeter upgrade`."
            )
        write_if_changed(_DVC_FILE, _PUSH.sub(flagged, _DVC_FILE.read_text("utf-8")))


def _path_of(found: re.Match[str]) -> str:
    return found["path"].replace("${item.", "{")


def _sources_here(params: Settings, quotable: bool) -> list[Path]:
    """Those inside the study's folder, relative to it."""
    sources = (source for _, source in settings_of(dict(params), HoldsText))
    names = {source.name for source in sources if source.quotable == quotable and source.is_local}
    here, found = Path.cwd().resolve(), set()
    for path in map(expanded, names):
        # A link that lies here, and the file that it leads to.
        for place in path.parent.resolve() / path.name, path.resolve():
            if here in place.parents:
                found.add(place.relative_to(here))
    return sorted(found)


def _dvc_files(source: Path) -> Iterator[Path]:
    """Those that `dvc add` wrote for it, for a folder around it, or for files within it."""
    around = (Path(f"{path}.dvc") for path in (source, *source.parents[:-1]))
    return filter(Path.is_file, (*around, *source.rglob("*.dvc")))


def _set_push(file: Path, withheld: bool) -> None:
    try:
        content = YAML().load(file)
        (output,) = content["outs"]
    except (YAMLError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{file} is not as `dvc add` writes it. Add its data again.") from error
    if withheld and output.get("push", True):
        output["push"], content["desc"] = False, _WITHHELD
    elif not withheld and content.get("desc") == _WITHHELD:
        output.pop("push", None)
        del content["desc"]
    else:
        return
    YAML().dump(content, file)
