"""A job's key holds the code that can change its bytes, and no more."""

import ast
import shutil

import pytest

from curvimeter.pipeline import code
from curvimeter.pipeline.stage import PACKAGE, all_stages

PAGES = {"report", "language", "uncertainty"}
CURVATURE = {"curvature", "rewired", "shuffled", "within_documents", "growth", "sensitivity"}
TOKENS, TRAIN = "studies/corpus/stages/tokens.py", "studies/uncertainty/stages/train.py"


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(PACKAGE, tmp_path_factory.mktemp("code") / "package", ignore=ignored)


@pytest.fixture
def rerun_by(copy, monkeypatch):
    def keys():
        code._scanned.cache_clear()
        return {name: code.code_hashes(stage) for name, stage in all_stages().items()}

    def stages(module, old, new):
        before, text = keys(), (copy / module).read_text()
        assert old in text
        (copy / module).write_text(text.replace(old, new, 1) if old else text + new)
        after = keys()
        (copy / module).write_text(text)
        return {name for name in before if before[name] != after[name]}

    monkeypatch.setattr(code, "PACKAGE", copy)
    yield stages
    code._scanned.cache_clear()


HARMLESS = {
    "a comment": ("models/heads/fitting.py", "\nclass ", "\n# Why.\nclass "),
    "a comment after code": (TRAIN, "import torch\n", "import torch  # heavy\n"),
    "a module's docstring": ("models/heads/fitting.py", '"""', '"""Reworded. '),
    "a function's docstring": (TRAIN, "Train a branch's head", "Fit a head"),
    "blank lines": (TRAIN, "    import torch\n", "\n    import torch\n\n"),
    "an error class": ("errors.py", "", "\nclass OtherError(InputError):\n    pass\n"),
    "a progress bar": ("progress.py", "else 15", "else 5"),
    "a stage's memory": ("studies/uncertainty/stages/probe.py", "mem_mb=4000", "mem_mb=5000"),
    "a parameter's bound": ("studies/uncertainty/parameters.py", "ge=99", "ge=9"),
    "the pipeline": ("pipeline/outlook.py", "_SHOWN = 4", "_SHOWN = 5"),
}
# With the stages that must rerun, and those that must not.
TELLING = {
    "a record's property": (TOKENS, '"‹›"', '"<>"', {"tokens", "conclusions"}, {"train"}),
    "a stage's function": (TOKENS, "digest_size=8", "digest_size=9", {"tokens"}, {"conclusions"}),
    "a kernel": ("geometry/graph/hop_kernel.py", "", "X = 1\n", CURVATURE, {"train", "pmi"}),
    "a metric": ("geometry/riemann/learned.py", "", "X = 1\n", {"train", "eval"}, {"features"}),
    "a probe": ("studies/uncertainty/senses.py", "", "X = 1\n", {"probe"}, {"train", "eval"}),
    "a figure": ("report/corpus_figures.py", "", "X = 1\n", PAGES, {"histogram", "conclusions"}),
    "a template": ("report/page.css", "", "/* */", PAGES, {"histogram"}),
    "shipped data": ("text/word_senses.csv", "", "a,b,c\n", {"windows"}, {"tokens"}),
    "a # in a string": ("report/style.py", '"#', '"#0', {"histogram", *PAGES}, {"train"}),
}


@pytest.mark.parametrize("edit", HARMLESS)
def test_an_edit_that_can_change_no_result_reruns_nothing(rerun_by, edit):
    assert rerun_by(*HARMLESS[edit]) == set()


@pytest.mark.parametrize("edit", TELLING)
def test_an_edit_reruns_the_stages_that_it_can_change(rerun_by, edit):
    *change, rerun, spared = TELLING[edit]
    found = rerun_by(*change)
    assert rerun <= found
    assert not spared & found


def test_what_is_dropped_from_every_module_is_exactly_its_prose():
    documented = ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef
    for path in PACKAGE.rglob("*.py"):
        tree = ast.parse(source := path.read_text())
        # A `pass` after each docstring leaves no body empty.
        lines = source.split("\n")
        nodes = (n for n in ast.walk(tree) if isinstance(n, documented) and ast.get_docstring(n))
        for node in nodes:
            docstring, node.body[0] = node.body[0], ast.Pass()
            lines[docstring.end_lineno - 1] += "\n" + " " * docstring.col_offset + "pass"
        assert ast.dump(ast.parse(code.without_prose("\n".join(lines)))) == ast.dump(tree), path
