"""A stage's own code: what it imports, without all that cannot change a result."""

import re
from functools import cache

from curvimeter.pipeline.hashing import digest, hash_path
from curvimeter.pipeline.stage import PACKAGE, Stage

# Every job pays for this scan, and patterns are far quicker than parsing. They also give the same
# hashes on every Python. Tests check them against `ast`, and against what stages really load.
_IMPORT = re.compile(r"^ *from curvimeter((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)
_LONG_STRING = r'"""(?:[^"\\]|\\.|"(?!""))*+"""' + r"|'''(?:[^'\\]|\\.|'(?!''))*+'''"
_SHORT_STRING = r'"(?:[^"\\\n]|\\.)*+"' + r"|'(?:[^'\\\n]|\\.)*+'"
_PROSE_OR_STRING = re.compile(
    # A docstring opens the file, or stands alone below a colon.
    rf"(?P<docstring>(?:\A|(?<=:)(?: *#[^\n]*)?\n +)r?(?:{_LONG_STRING})(?=\n))"
    rf"|(?P<string>{_LONG_STRING}|{_SHORT_STRING})"
    r"| *#[^\n]*|\n *(?:#[^\n]*)?(?=\n)",  # a comment, or a line with no code
    re.DOTALL,
)
# The decorator, and then the function that it declares.
_STAGE = re.compile(r"^@Stage\(.*?^(def (\w+)\(.*?)(?=^[^\s)]|\Z)", re.MULTILINE | re.DOTALL)
_FOR_TYPES = re.compile(r"^if TYPE_CHECKING:\n(?: .*\n)+", re.MULTILINE)
# Declarations act through a job's parameters and inputs, which its key holds already. Errors and
# progress bars write no result.
NO_CODE = re.compile(r"^pipeline/|/parameters\.py$|^errors\.py$|^progress\.py$")


def code_hashes(stage: Stage) -> dict[str, str | None]:
    """Hashes by path within the package, so that no machine's path enters a receipt."""
    assets = (path for pattern in stage.assets for path in PACKAGE.glob(pattern))
    hashes = {path.relative_to(PACKAGE).as_posix(): hash_path(path) for path in assets}
    own = "/".join(stage.run.__module__.split(".")[1:]) + ".py"
    waiting = [own]
    while waiting:
        name = waiting.pop()
        if name not in hashes:
            hashes[name], imported = _scanned(name, stage.name if name == own else None)
            waiting += imported
    return dict(sorted(hashes.items()))


def without_prose(source: str) -> str:
    r"""Without comments, docstrings and blank lines.

    >>> without_prose('def f():\n    "" "kept"  # why\n\n    return "#"\n')
    'def f():\n    "" "kept"\n    return "#"'
    """
    return _PROSE_OR_STRING.sub(lambda found: found["string"] or "", source).strip()


@cache
def _scanned(name: str, stage: str | None) -> tuple[str, list[str]]:
    """A module's hash and imports. Of the stages in it, only the function of `stage` counts, so
    another stage that reads its records depends on those alone."""
    code = without_prose((PACKAGE / name).read_text(encoding="utf-8")) + "\n"
    code = _STAGE.sub(lambda found: found[1] if found[2] == stage else "", _FOR_TYPES.sub("", code))
    modules = [
        dotted[1:].replace(".", "/") + ".py"
        for module, names in _IMPORT.findall(code)
        for dotted in (module, *(f"{module}.{word}" for word in re.findall(r"\w+", names)))
    ]
    imported = [own for own in modules if (PACKAGE / own).is_file() and not NO_CODE.search(own)]
    return digest(code), imported
