"""Rewrite the files that `init` wrote, and carry over a user's own rules and stages."""

import io
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from curvimeter.commands.layout import record_files, workflow_files
from curvimeter.io.results import replacing, write_if_changed
from curvimeter.pipeline.hashing import digest
from curvimeter.pipeline.releases import LaidOut, as_laid_out

# The hashes of what the first release's `init` wrote, which its studies do not record.
_FIRST_RELEASE = Path(__file__).with_name("first_release.json")
# Our part of a Snakefile ends with this comment, and in release 0.2.0 with the `include`.
_OUR_ENDS = r"^# Add your own rules below this line.*\n", r"^include: SNAKEFILE\n"


def keep_copy(path: Path) -> Path:
    """Copy the file to `NAME.before-upgrade`, or `-2` and so on if that has other content."""
    content = path.read_bytes()
    copy, number = Path(f"{path}.before-upgrade"), 1
    while copy.exists() and copy.read_bytes() != content:
        number += 1
        copy = Path(f"{path}.before-upgrade-{number}")
    with replacing(copy) as temporary:
        shutil.copy2(path, temporary)
    return copy


def rewrite_files() -> Iterator[str]:
    """Yields a line for each file that the user had edited."""
    record, templates = Path(LaidOut.file.path), workflow_files()
    written = LaidOut.load(record if record.exists() else _FIRST_RELEASE).files
    for name in sorted(written.keys() | templates.keys()):
        path, template = Path(name), templates.get(name)
        present = as_laid_out(path) if path.exists() else None
        wanted = template  # None for a file that this release does not write
        if present is not None and template is not None:
            wanted = _with_additions(name, template, present)
            if written.get(name) == digest(template) or wanted == present:
                continue
        if present is not None and digest(present) != written.get(name):
            if wanted == template:
                cure = "Carry your changes over"
            else:
                cure = "Your additions are in the new one; carry over any other change"
            yield f"You had edited {name}, so it is kept as {keep_copy(path)}. {cure}."
        if wanted is not None:
            write_if_changed(path, wanted)
        else:
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()
    record_files(Path())


def _with_additions(name: str, template: str, present: str) -> str:
    """The new `template` of a file, followed by what the user added to the `present` one."""
    if name == "dvc.yaml":
        return _with_user_stages(template, present)
    if name == "Snakefile":
        for pattern in _OUR_ENDS:
            if our_end := re.search(pattern, present, re.MULTILINE):
                return template + present[our_end.end() :]
    return template


def _with_user_stages(template: str, present: str) -> str:
    """The new `dvc.yaml`, followed by the user's stages and other sections, such as `plots`."""
    yaml, text = YAML(), io.StringIO()
    yaml.indent(sequence=4, offset=2)
    yaml.width = 1000
    try:
        content = yaml.load(present)
        stages = content["stages"]
    except (YAMLError, LookupError, TypeError):
        return template
    for name, stage in list(stages.items()):
        # A `foreach` stage has its command under `do`.
        if re.match(r"python -m curvimeter\.", str(stage.get("do", stage).get("cmd"))):
            del stages[name]
    ours = "vars", "params", "stages"
    sections = {key: section for key, section in content.items() if key not in ours}
    yaml.dump({"stages": dict(stages), **sections}, text)
    # The template ends inside its own `stages:`, so that first line is dropped.
    return template + text.getvalue().partition("\n")[2]
