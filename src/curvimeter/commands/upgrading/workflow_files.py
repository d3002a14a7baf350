"""Rewrite the files that `init` wrote, and carry over a user's own rules and stages."""

import io
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from curvimeter.commands.layout import record_files, workflow_files
from curvimeter.io.results import replacing, write_if_changed
from curvimeter.pipeline.hashing import digest
from curvimeter.pipeline.releases import LaidOut, as_laid_out

# What that release's `init` wrote, which its studies do not record.
_FIRST_RELEASE = Path(__file__).with_name("first_release.json")
# Our part of a Snakefile ends with this comment, and in release 0.2.0 with the `include`.
_OUR_ENDS = r"^# Add your own rules below this line.*\n", r"^include: SNAKEFILE\n"


def keep_copy(path: Path) -> Path:
    """Beside it, unless there is one already."""
    names = (f"{path}.before-upgrade{f'-{number}' if number > 1 else ''}" for number in count(1))
    content = path.read_bytes()
    copy = next(own for own in map(Path, names) if not own.exists() or own.read_bytes() == content)
    with replacing(copy) as temporary:
        shutil.copy2(path, temporary)
    return copy


def rewrite_files() -> Iterator[str]:
    record, templates = Path(LaidOut.file.path), workflow_files()
    written = LaidOut.load(record if record.exists() else _FIRST_RELEASE).files
    for name in sorted(written.keys() | templates.keys()):
        path, template = Path(name), templates.get(name)
        present = as_laid_out(path) if path.exists() else None
        if present is not None and template is not None:
            wanted = _with_additions(name, template, present)
            if written.get(name) == digest(template) or wanted == present:
                continue
        else:
            wanted = template or ""
        if present is not None and digest(present) != written.get(name):
            kept = "Your additions are in the new one; carry over any other change"
            advice = kept if wanted not in (template, "") else "Carry your changes over"
            yield f"You had edited {name}, so it is kept as {keep_copy(path)}. {advice}."
        if template is not None:
            write_if_changed(path, wanted)
        else:
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()
    record_files(Path())


def _with_additions(name: str, template: str, present: str) -> str:
    if name == "Snakefile":
        ends = (re.search(pattern, present, re.MULTILINE) for pattern in _OUR_ENDS)
        end = next(filter(None, ends), None)
        return template + present[end.end() :] if end else template
    return _with_own_stages(template, present) if name == "dvc.yaml" else template


def _with_own_stages(template: str, present: str) -> str:
    """And the user's sections, such as `plots`. Ours ends with its stages, so both can follow."""
    yaml, text = YAML(), io.StringIO()
    yaml.indent(sequence=4, offset=2)
    yaml.width = 1000
    try:
        content = yaml.load(present)
        stages = content["stages"]
    except (YAMLError, LookupError, TypeError):
        return template
    for name, stage in list(stages.items()):
        if re.match(r"python -m curvimeter\.", str(stage.get("do", stage).get("cmd"))):
            del stages[name]
    sections = {key: own for key, own in content.items() if key not in ("vars", "params", "stages")}
    yaml.dump({"stages": dict(stages), **sections}, text)
    return template + text.getvalue().partition("\n")[2]
