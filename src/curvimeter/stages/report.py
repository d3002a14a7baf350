"""The page, its figures, and the numbers that DVC tracks."""

from importlib.metadata import version

from curvimeter import __version__
from curvimeter.files.results import read_json, read_parquet, write_json
from curvimeter.graphs.token_graph import TokenGraph
from curvimeter.pipeline.runner import LIBRARIES, Work
from curvimeter.report import page, study_results
from curvimeter.report.study_results import BranchResults, CorpusResults, StudyResults
from curvimeter.text.pydocs import PACKAGES


def run(work: Work) -> None:
    study = _read(work)
    page.write_figures(study, work.output["figures"])
    work.output["report"].write_text(page.render_page(study, work.output["figures"]), "utf-8")
    write_json(work.output["metrics"], study_results.metrics(study))
    write_json(work.output["provenance"], study.provenance)
    closing = f"\nReport: {work.job.outputs['report']}\n"
    work.output["headlines"].write_text(study_results.headlines(study) + closing, "utf-8")


def _read(work: Work) -> StudyResults:
    each = work.job.each_input
    corpora = {
        name: CorpusResults(
            read_json(path),
            TokenGraph.load(each("graph")[name]),
            read_parquet(each("edges")[name], ["ollivier", "dice", "centroid"]),
            read_json(each("communities")[name]),
        )
        for name, path in each("conclusions").items()
    }
    branches = {
        name: BranchResults(read_json(path), read_json(each("probe")[name]))
        for name, path in each("evaluation").items()
    }
    baselines = read_json(work.input("baselines"))
    users = [read_json(work.input("splits")), baselines, *(c.results for c in corpora.values())]
    installed = {*LIBRARIES.values(), *PACKAGES.values()}
    provenance = {
        "revisions": dict(sorted(pair for user in users for pair in user["revisions"].items())),
        # A conda job borrows curvimeter itself, which then has no metadata to read.
        "packages": {
            name: __version__ if name == "curvimeter" else version(name)
            for name in sorted(installed)
        },
    }
    comparison = read_json(work.input("comparison"))["first_minus_second"]
    return StudyResults(corpora, branches, baselines["models"], comparison, provenance)
