import json
import os
import re

import pytest
from support import ALWAYS_RUN, refusal, run

from curvimeter.pipeline.code import code_hashes
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.pipeline.stage import PACKAGE, all_stages
from curvimeter.study.parameters import load_params

ON_COMMUNITIES = ("communities", "curvature", "rewired", "shuffled", "embeddings", "conclusions")
ON_COMMUNITIES += "within_documents", "growth", "sensitivity", "domains"


def jobs_of(study):
    return all_jobs(load_params(study.folder / "params.yaml"))


def test_a_run_ends_with_its_headlines_and_leaves_both_tools_idle(finished, study):
    assert "Of the maps, 2 are built to be flat" in finished.printed
    assert finished.printed.endswith("Report: results/report.html\n")
    headlines = (study.folder / "results/headlines.txt").read_text()
    by_snakemake, by_dvc = study.snakemake("all"), study.run("dvc", "repro").stdout
    assert "Nothing to be done" in by_snakemake.stderr
    assert by_snakemake.stdout == headlines
    assert set(re.findall(r"Running stage '(.*)':", by_dvc)) == ALWAYS_RUN
    assert "didn't change" not in by_dvc[by_dvc.index(headlines) :]
    assert study.digests() == finished.digests()


def test_a_changed_setting_reruns_the_same_jobs_under_either_tool(study):
    study.set(sensitivity__min_count=[4])
    target, expected = (
        "results/corpora/pydocs/curvature_results.json",
        ["sensitivity", "conclusions"],
    )
    assert re.findall(r"rule (\w+):", study.snakemake(target, "--dry-run").stdout) == expected
    printed = study.run("dvc", "repro", "conclusions@pydocs").stdout
    assert re.findall(r"Running stage '(.*)@pydocs':", printed) == expected
    assert "Nothing to be done" in study.snakemake(target).stderr


@pytest.mark.long
def test_a_changed_resolution_reruns_the_same_jobs_under_either_tool(study):
    study.set(communities__resolution=1.5)
    expected = {f"{stage}@pydocs" for stage in ON_COMMUNITIES} | {"histogram@pydocs", "report"}
    assert study.rerun("snakemake", dry=True) == expected
    assert study.rerun("dvc") == expected
    assert study.rerun("snakemake") == set()


def test_damage_is_named_and_makes_only_its_dependants_stale(study):
    assert study.run("curvimeter", "verify").stdout == "43 of 43 jobs match their receipts.\n"
    (study.folder / "results/branches/main/probe.json").write_text("{")
    study.set(sensitivity__min_count=[4])
    assert study.run("curvimeter", "verify", succeeds=False).stdout.splitlines()[:3] == [
        "sensitivity@pydocs: parameter sensitivity has changed",
        "probe@main: output results/branches/main/probe.json differs from its receipt",
        "report: parameter listed_in_reports has changed",
    ]
    assert study.rerun("snakemake", dry=True) == {
        "probe@main",
        "sensitivity@pydocs",
        "conclusions@pydocs",
        "report",
    }


@pytest.mark.parametrize(
    "command", ["snakemake -j2 results/corpora/pydocs/svd.json", "dvc repro svd@pydocs"]
)
def test_an_edited_result_is_kept_beside_the_new_one(study, command):
    result = study.folder / "results/corpora/pydocs/svd.json"
    ours = result.read_text()
    result.write_text("my notes")
    study.run(*command.split())
    assert (result.read_text(), result.with_stem("svd.edited").read_text()) == (ours, "my notes")


def test_an_input_dated_in_the_future_does_not_fail_its_job(study):
    os.utime(study.folder / "results/corpora/pydocs/pmi.npz", (2**32, 2**32))
    (study.folder / "results/corpora/pydocs/svd.npy").unlink()
    study.snakemake("results/corpora/pydocs/svd.npy")
    assert (study.folder / "results/corpora/pydocs/svd.npy").exists()


def test_both_tools_resolve_the_declared_graph(fresh):
    fresh.set(corpora__more={"builtin": "pycode"}, branches__own={"metric": "constant"})
    jobs = jobs_of(fresh)
    expected = {(earlier.name, name) for name, job in jobs.items() for earlier in job.upstream}

    printed = fresh.snakemake("all", "--dry-run").stdout
    planned = {}
    for rule, body in re.findall(r"^rule (\w+):\n((?:    .*\n)+)", printed, re.MULTILINE):
        fields = {key: value.split(", ") for key, value in re.findall(r"    (\w+): (.*)", body)}
        planned["@".join([rule, *(w.split("=")[1] for w in fields.get("wildcards", []))])] = fields
    assert set(planned) == {*jobs, "all"}
    for name, job in jobs.items():
        assert set(planned[name].get("input", [])) == set(map(str, job.inputs))
        assert set(planned[name]["output"]) == set(map(str, [*job.outputs.values(), job.receipt]))

    arrows = set(re.findall(r'"(.*)" -> "(.*)"', fresh.run("dvc", "dag", "--dot").stdout))
    assert {(a, b) for a, b in arrows if a == "fingerprints"} == {("fingerprints", n) for n in jobs}
    expected |= {(earlier.name, "report") for earlier in jobs["report"].ancestors}
    assert {arrow for arrow in arrows if not ALWAYS_RUN & set(arrow)} == expected


def test_several_files_can_be_asked_for_at_once(fresh):
    targets = "results/corpora/pydocs/pmi.npz", "results/model/features.npy"
    planned = re.findall(r"^rule (\w+):", fresh.snakemake("-n", *targets).stdout, re.MULTILINE)
    assert sorted(planned) == ["features", "pmi", "tokens", "windows"]


LOADED_BY_STAGE = """
import ast, functools, importlib, json, sys
from curvimeter.pipeline.code import NO_CODE
from curvimeter.pipeline.stage import PACKAGE, all_stages

stages = all_stages()
heavy = sorted({"numpy", "torch", "matplotlib", "pyarrow", "tokenizers"} & set(sys.modules))


@functools.cache
def imported_by(file, stage):
    tree, imported = ast.parse((PACKAGE / file).read_text()), []
    others = set(stages) - {stage} if stage else ()
    tree.body = [node for node in tree.body if getattr(node, "name", "") not in others]
    tree.body = [node for node in tree.body if "if TYPE_CHECKING" not in ast.unparse(node)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom) and "curvimeter" in ast.unparse(node):
            exec(ast.unparse(node), names := {})
            modules = [value.__name__ for value in names.values() if type(value) is type(sys)]
            imported += modules or [node.module]
    return imported


loaded = {}
for name, stage in stages.items():
    loaded[name], waiting = [], [stage.run.__module__, *stage.modules]
    for module in waiting:
        file = importlib.import_module(module).__file__.removeprefix(f"{PACKAGE}/")
        if not (file in loaded[name] or NO_CODE.search(file) or file.endswith("__init__.py")):
            loaded[name].append(file)
            waiting += imported_by(file, name if "/stages/" in file else None)
print(json.dumps([heavy, loaded]))
"""


def test_each_stages_code_is_what_it_imports_and_declarations_are_light():
    heavy, loaded = json.loads(run("python", "-c", LOADED_BY_STAGE).stdout)
    assert heavy == []
    keys = {name: set(code_hashes(stage)) for name, stage in all_stages().items()}
    for name, files in keys.items():
        assert {file for file in files if file.endswith(".py")} == set(loaded[name]), name
    assets = (path for path in PACKAGE.rglob("*") if path.suffix in (".j2", ".css", ".js", ".csv"))
    assert {path.relative_to(PACKAGE).as_posix() for path in assets} <= set.union(*keys.values())


THREADS_IN_USE = """
import sys
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.study.parameters import load_params
own = all_jobs(load_params())[sys.argv[1]].keep_to_threads()
import pyarrow, scipy.linalg, threadpoolctl, torch
pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
print(own, max(torch.get_num_threads(), pyarrow.cpu_count(), *pools))
"""


@pytest.mark.parametrize(
    ("job", "granted", "own_and_libraries"),
    [("svd@pydocs", "8", "1 1"), ("curvature@pydocs", "3", "3 1"), ("features", "1", "2 2")],
)
def test_a_job_keeps_to_its_threads(fresh, job, granted, own_and_libraries):
    fresh.set(threads={"corpus": 4, "model": 2})
    fresh.environment = {"OMP_NUM_THREADS": granted}
    assert fresh.run("python", "-c", THREADS_IN_USE, job).stdout.strip() == own_and_libraries


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"graph__min_cuont": 3}, "graph.min_cuont is not a known key"),
        ({"corpora__news": "news.csv"}, "corpora.news: news.csv does not exist"),
    ],
)
def test_a_bad_setting_stops_both_tools_before_any_job(fresh, changes, message):
    fresh.set(**changes)
    for command in ("snakemake", "-j8", "all"), ("dvc", "repro"):
        assert message in refusal(*command, cwd=fresh.folder)
    assert not fresh.digests()


@pytest.mark.parametrize(
    ("text", "message", "absent"),
    [
        ("\n", "a.txt holds no text", "tokens.parquet"),
        ("Too little text for any edge.", "graph has no edges", "graph.graphml"),
    ],
)
def test_a_failed_stage_says_why_and_leaves_no_output(fresh, text, message, absent):
    (fresh.folder / "a.txt").write_text(text)
    fresh.set(corpora={"a": "a.txt"})
    line = refusal("snakemake", "-j2", "published_chain", cwd=fresh.folder)
    assert line.startswith("error: corpora.a: ")
    assert message in line
    assert not list(fresh.folder.rglob(absent))


@pytest.mark.parametrize(
    "change", [{"corpora__pydocs": {"dataset": "some/name"}}, {"tokens__tokenizer": "some/name"}]
)
def test_an_unreachable_hub_is_one_line_before_any_job(fresh, change):
    fresh.set(**change)
    assert "some/name from the hub" in refusal(
        "snakemake", "-j2", cwd=fresh.folder, HF_HUB_OFFLINE="1"
    )
    assert not fresh.digests()
