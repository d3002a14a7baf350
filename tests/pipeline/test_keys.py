"""A job's key holds the code that can change its bytes, and no more."""

import ast
import re
import shutil

import pytest

from curvimeter.pipeline import code
from curvimeter.pipeline.stage import PACKAGE, all_stages

PAGES = {"report", "language", "uncertainty"}
CURVATURE = {"curvature", "rewired", "shuffled", "within_documents", "growth", "sensitivity"}
# The cheap last steps, which write sentences or a figure.
SHOWING = {*PAGES, "conclusions", "histogram", "vector_explanation"}
CORPUS, TRAIN = "analyses/corpus/", "analyses/heads/stages/train.py"
GRAPH, TRAINING = CORPUS + "measure/graph.py", "analyses/heads/measure/training.py"
MESSAGE = re.compile("(^|[_.])(cure|cause|because|message)$", re.IGNORECASE)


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
    "a comment after code": (TRAINING, "import torch\n", "import torch  # heavy\n"),
    "a module's docstring": ("models/heads/fitting.py", '"""', '"""Reworded. '),
    "a function's docstring": (TRAIN, "Train a branch's head", "Fit a head"),
    "blank lines": (TRAINING, "import torch\n", "\nimport torch\n\n"),
    "an error class": ("errors.py", "", "\nclass OtherError(InputError):\n    pass\n"),
    "a progress bar": ("progress.py", "else 15", "else 5"),
    "a bar's label": ("analyses/heads/measure/evaluation.py", '"evaluating"', '"scoring"'),
    "an error's message": (GRAPH, "has no edges", "is empty, (with) {'no'} edges"),
    "a cure": ("io/scales.py", "Correct it, or", "Mend it, or"),
    "what a message imports": (GRAPH, "InputError, setting", "InputError, first_line, setting"),
    "a stage's memory": ("analyses/heads/stages/probe.py", "mem_mb=4000", "mem_mb=5000"),
    "a parameter's bound": ("analyses/heads/parameters.py", "ge=99", "ge=9"),
    "the pipeline": ("pipeline/outlook.py", "_SHOWN = 4", "_SHOWN = 5"),
}
# With the stages that must rerun, and those that must not.
TELLING = {
    "a record's property": (
        CORPUS + "records/tokens.py",
        '"‹"',
        '"<"',
        {"tokens", "conclusions"},
        {"train"},
    ),
    "another stage's record": (
        "analyses/heads/records/probe.py",
        "",
        "X = 1\n",
        {"probe"},
        {"train", "eval"},
    ),
    "when to refuse": (GRAPH, "if not len(pairs)", "if len(pairs) < 2", {"graph"}, {"pmi"}),
    "what a bar counts": (
        "analyses/heads/measure/evaluation.py",
        "splits.items(),",
        "[],",
        {"eval"},
        {"train"},
    ),
    "a measuring function": (
        CORPUS + "measure/tokens.py",
        "digest_size=8",
        "digest_size=9",
        {"tokens"},
        {"conclusions"},
    ),
    "a kernel": ("geometry/graph/hop_kernel.py", "", "X = 1\n", CURVATURE, {"train", "pmi"}),
    "a metric": ("geometry/riemann/learned.py", "", "X = 1\n", {"train", "eval"}, {"features"}),
    "a probe": ("analyses/heads/measure/senses.py", "", "X = 1\n", {"probe"}, {"train", "eval"}),
    "a figure": (
        "analyses/corpus/section/figures.py",
        "",
        "X = 1\n",
        {"report", "language"},
        {"histogram", "conclusions", "uncertainty"},
    ),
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
    stages = rerun_by(*change)
    assert rerun <= stages
    assert not spared & stages


def test_words_and_figures_are_in_the_key_of_no_measurement():
    for name, stage in all_stages().items():
        shown = [file for file in code.code_hashes(stage) if "section" in file or "report/" in file]
        assert bool(shown) == (name in SHOWING), (name, shown)


class WithoutMessages(ast.NodeTransformer):
    """What `without_messages` should leave, found by parsing."""

    def visit_Call(self, node):
        self.generic_visit(node)
        name, dots = ast.unparse(node.func), ast.Constant(...)
        if name in ("InputError", "log.info", "log.warning"):
            node.args, node.keywords = [dots], []
        elif name in ("progress", "sole_progress", "run_counted"):
            texts = [
                n for n, given in enumerate(node.args) if ast.unparse(given).lstrip("f")[0] in "'\""
            ]
            for number in texts[:1]:
                node.args[number] = dots
        return node

    def visit_keyword(self, node):
        return self.without_value(node, node.arg or "")

    def visit_Assign(self, node):
        return self.without_value(node, ast.unparse(node.targets[-1]))

    def visit_AnnAssign(self, node):
        is_text = node.value and ast.unparse(node.annotation) == "str"
        return self.without_value(node, ast.unparse(node.target) if is_text else "")

    def visit_arguments(self, node):
        self.generic_visit(node)
        for number, argument in enumerate(reversed(node.args[-len(node.defaults) :]), 1):
            if node.defaults and MESSAGE.search(argument.arg):
                node.defaults[-number] = ast.Constant(...)
        return node

    def without_value(self, node, name):
        if MESSAGE.search(name):
            node.value = ast.Constant(...)
        return self.generic_visit(node)


def test_what_else_is_dropped_is_exactly_the_messages():
    files = {file for stage in all_stages().values() for file in code.code_hashes(stage)}
    for file in sorted(file for file in files if file.endswith(".py")):
        # Written out again, it has no comments, and so no body is left empty.
        tree = ast.parse((PACKAGE / file).read_text())
        left = code.without_messages(ast.unparse(tree))
        assert left == ast.unparse(WithoutMessages().visit(tree)), file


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
