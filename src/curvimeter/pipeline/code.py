"""The code in a stage's key: what it imports, without all that cannot change a result."""

import re
from functools import cache

from curvimeter.pipeline.hashing import digest, hash_path
from curvimeter.pipeline.stage import PACKAGE, Stage

# Every job pays for this scan, and patterns are far quicker than parsing. They also give the same
# hashes on every Python. Tests check them against `ast`, and against what stages really load.
_IMPORT = re.compile(r"^ *from curvimeter((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)
_LONG_STRING = r'"""(?:[^"\\]|\\.|"(?!""))*+"""' + r"|'''(?:[^'\\]|\\.|'(?!''))*+'''"
_SHORT_STRING = r'"(?:[^"\\\n]|\\.)*+"' + r"|'(?:[^'\\\n]|\\.)*+'"
_STRING = f"{_LONG_STRING}|{_SHORT_STRING}"
_PROSE_OR_STRING = re.compile(
    # A docstring opens the file, or stands alone below a colon.
    rf"(?P<docstring>(?:\A|(?<=:)(?: *#[^\n]*)?\n +)r?(?:{_LONG_STRING})(?=\n))"
    rf"|(?P<string>{_STRING})"
    r"| *#[^\n]*|\n *(?:#[^\n]*)?(?=\n)",  # a comment, or a line with no code
    re.DOTALL,
)
# What comes just before a message. Strings are matched too, so that their insides are passed over.
_BEFORE_A_MESSAGE = re.compile(
    rf"{_STRING}"
    r"|(?P<call>\b(?:InputError|log\.(?:info|warning))\()"
    r"|(?P<assignment>(?<![a-zA-Z])(?i:cure|cause|because|message)(?:: str)?(?: = |=(?!=)))"
    r"|(?P<bar>\b(?:sole_progress|progress|run_counted)\()",
    re.DOTALL,
)
_STRING_OR_PUNCTUATION = re.compile(rf"{_STRING}|[][(){{}},\n]", re.DOTALL)
_IMPORT_FOR_MESSAGES = re.compile(r"^ *from curvimeter\.errors import .*\n", re.MULTILINE)
# The decorator, and then the function that it declares.
_STAGE = re.compile(
    r"^@Stage\(.*?^(?P<function>def (?P<name>\w+)\(.*?)(?=^[^\s)]|\Z)", re.MULTILINE | re.DOTALL
)
_FOR_TYPES = re.compile(r"^if TYPE_CHECKING:\n(?: .*\n)+", re.MULTILINE)
# Declarations act through a job's parameters and inputs, which its key holds already. Errors and
# progress bars write no result.
NO_CODE = re.compile(r"^pipeline/|/parameters\.py$|^errors\.py$|^progress\.py$")


def code_hashes(stage: Stage) -> dict[str, str | None]:
    """Hashes by path within the package, so that no machine's path enters a receipt."""
    assets = (path for pattern in stage.assets for path in PACKAGE.glob(pattern))
    hashes = {path.relative_to(PACKAGE).as_posix(): hash_path(path) for path in assets}
    stage_file = _file_of(stage.run.__module__)
    waiting = [stage_file, *map(_file_of, stage.modules)]
    while waiting:
        file = waiting.pop()
        if file not in hashes:
            hashes[file], imported = _scanned(file, stage.name if file == stage_file else None)
            waiting += imported
    return dict(sorted(hashes.items()))


def without_prose(source: str) -> str:
    r"""The source without its comments, docstrings and blank lines.

    >>> without_prose('def f():\n    "" "kept"  # why\n\n    return "#"\n')
    'def f():\n    "" "kept"\n    return "#"'
    """
    return _PROSE_OR_STRING.sub(lambda match: match["string"] or "", source).strip()


def without_messages(code: str) -> str:
    """The code with `...` in place of what it says to the user. It must hold no comments.

    A message is the argument of an `InputError` or of the log, the label of a progress bar, or the
    value of a name that ends in `cure`, `cause` or `message`.

    >>> without_messages('raise InputError(f"no {thing}.") from error')
    'raise InputError(...) from error'
    >>> without_messages('check(progress(rows("a"), "checking"), cure="Add (some).")')
    'check(progress(rows("a"), ...), cure=...)'
    """
    kept, position = [], 0
    for match in _BEFORE_A_MESSAGE.finditer(code):
        if not match.lastgroup or match.start() < position:
            continue
        start = match.end()
        if match["bar"]:
            label = _label_of_a_bar(code, start)
            if not label:
                continue
            start, end = label
        else:
            end = _end_of_expression(code, start, also_at=",\n" if match["assignment"] else "")
        kept += [code[position:start], "..."]
        position = end
    return "".join([*kept, code[position:]])


def _end_of_expression(code: str, start: int, also_at: str) -> int:
    """Where the brackets around `start` close, or one of `also_at` comes directly within them."""
    depth = 0
    for match in _STRING_OR_PUNCTUATION.finditer(code, start):
        token = match[0]
        if depth == 0 and token in (*")]}", *also_at):
            return match.start()
        if token in ("(", "[", "{"):
            depth += 1
        elif token in (")", "]", "}"):
            depth -= 1
    return len(code)


def _label_of_a_bar(code: str, start: int) -> tuple[int, int] | None:
    """The span of the first argument from `start` on that is a string, if there is one."""
    while True:
        end = _end_of_expression(code, start, also_at=",")
        argument = code[start:end].lstrip()
        if re.fullmatch(rf"f?(?:{_SHORT_STRING})\s*", argument):
            return end - len(argument), end
        if code[end : end + 1] != ",":
            return None
        start = end + 1


def _file_of(module: str) -> str:
    return module.removeprefix("curvimeter.").replace(".", "/") + ".py"


@cache
def _scanned(file: str, stage: str | None) -> tuple[str, list[str]]:
    """A module's hash, and the files that it imports. Of its stages, only `stage` counts."""

    def only_this_stage(match: re.Match[str]) -> str:
        return match["function"] if match["name"] == stage else ""

    code = without_prose((PACKAGE / file).read_text(encoding="utf-8")) + "\n"
    code = _STAGE.sub(only_this_stage, _FOR_TYPES.sub("", code))
    candidates = []
    for module, names in _IMPORT.findall(code):
        # What is imported from a package may itself be a module.
        members = [f"{module}.{name}" for name in re.findall(r"\w+", names)]
        candidates += [_file_of(f"curvimeter{dotted}") for dotted in (module, *members)]
    imported = [
        candidate
        for candidate in candidates
        if (PACKAGE / candidate).is_file() and not NO_CODE.search(candidate)
    ]
    return digest(without_messages(_IMPORT_FOR_MESSAGES.sub("", code))), imported
