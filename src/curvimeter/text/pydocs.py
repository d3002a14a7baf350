"""The built-in corpora, read from installed packages without importing them.

`pydocs` is their docstring prose and `pycode` is their code without docstrings or comments.
A document is a module, and its domain is the package.
"""

import ast
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import zip_longest
from pathlib import Path

# Import name to distribution name.
PACKAGES = {
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "networkx": "networkx",
    "pandas": "pandas",
    "matplotlib": "matplotlib",
    "sympy": "sympy",
}
# Those of envs/requirements.txt, on which the documented results were measured.
REFERENCE_VERSIONS = ("1.17.1", "1.9.1", "3.6.1", "3.1.2", "3.11.2", "1.14.0")
MIN_CHARACTERS = 200
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_HEADING = re.compile(r"^.*\n\s*[-=~^]{3,}\s*$", re.MULTILINE)


def package_versions() -> dict[str, str]:
    """The installed version of each package that the text comes from."""
    from importlib.metadata import version

    return {name: version(name) for name in PACKAGES.values()}


def version_caveats() -> list[str]:
    """A warning if the installed packages are not those of the documented results."""
    pairs = zip(package_versions().items(), REFERENCE_VERSIONS, strict=True)
    differences = ", ".join(
        f"{name} is {installed}, not {usual}"
        for (name, installed), usual in pairs
        if installed != usual
    )
    if not differences:
        return []
    return [f"The built-in text differs from that of the documented results: {differences}."]


def caveats_for(sources: Iterable[str]) -> list[str]:
    """`version_caveats`, if one of the sources so named is built in."""
    return version_caveats() if {"pydocs", "pycode"} & set(sources) else []


def prose() -> Iterator[tuple[str, str]]:
    """`(text, package)` for each module; doctests and repeated paragraphs are dropped."""
    seen: set[str] = set()
    for package, tree in _modules():
        kept = []
        for node in _documented(tree):
            for block in re.split(r"\n\s*\n", ast.get_docstring(node) or ""):
                paragraph = " ".join(_HEADING.sub("", block.split(">>>")[0]).split())
                letters = sum(map(str.isalpha, paragraph))
                if letters > len(paragraph) / 2 and paragraph not in seen:
                    seen.add(paragraph)
                    kept.append(paragraph)
        text = "\n".join(kept)
        if len(text) >= MIN_CHARACTERS:
            yield text, package


def code() -> Iterator[tuple[str, str]]:
    """`(source, package)` for each module."""
    for package, tree in _modules():
        for node in list(_documented(tree)):
            if ast.get_docstring(node) is not None:
                node.body = node.body[1:] or [ast.Pass()]
        try:
            text = ast.unparse(tree)
        except RecursionError:  # a generated polynomial of a thousand terms
            continue
        if len(text) >= MIN_CHARACTERS:
            yield text, package


def _documented(
    node: ast.AST,
) -> Iterator[ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]:
    if isinstance(node, _DOCUMENTED):
        yield node
    # Statements only: walking every expression would double the time.
    for child in (*getattr(node, "body", ()), *getattr(node, "orelse", ())):
        yield from _documented(child)


def _modules() -> Iterator[tuple[str, ast.Module]]:
    """Each package's name with one of its parsed modules.

    Packages take turns, each in a fixed scrambled order, so any prefix is a fair sample.
    """
    for turn in zip_longest(*map(_files, PACKAGES)):
        for package, path in zip(PACKAGES.values(), turn, strict=True):
            if path:
                with warnings.catch_warnings(action="ignore"):
                    tree = ast.parse(path.read_bytes())
                yield package, tree


def _files(module: str) -> list[Path]:
    spec = find_spec(module)
    assert spec and spec.origin, f"{module} is a dependency"
    root = Path(spec.origin).parent
    names = [path.relative_to(root) for path in root.rglob("*.py")]
    kept = [name.as_posix() for name in names if not {"tests", "benchmarks"} & set(name.parts)]
    scrambled = sorted(kept, key=lambda name: (zlib.crc32(name.encode()), name))
    return [root / name for name in scrambled]
