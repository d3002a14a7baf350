"""The page of a one-shot command. A study has no such job, since its report holds the section."""

import shlex
import sys
from collections.abc import Iterable, Mapping
from functools import partial

from curvimeter.io.paths import shown
from curvimeter.io.spreadsheets import write_table
from curvimeter.pipeline.stage import File, Stage
from curvimeter.report.corpus_results import Corpus
from curvimeter.report.difference_results import DifferenceResults
from curvimeter.report.graph_results import GraphResults
from curvimeter.report.layer_results import LayerResults
from curvimeter.report.page import write_report
from curvimeter.report.reliability_results import ReliabilityResults
from curvimeter.report.sections import Section, provenance_of
from curvimeter.report.softmax_results import SoftmaxResults
from curvimeter.report.stages.report import (
    ASSETS,
    FIGURES,
    HEADLINES,
    OF_A_PAGE,
    OF_CORPORA,
    OF_SOFTMAX,
    PAGE,
)
from curvimeter.report.vector_results import VectorResults
from curvimeter.studies.corpus.stages.differences import Differences
from curvimeter.studies.graphs.stages.own_graph import GraphControls
from curvimeter.studies.parameters import P, Work
from curvimeter.studies.representations.stages.layer_geometry import LayerGeometry
from curvimeter.studies.representations.stages.vector_geometry import VectorGeometry
from curvimeter.studies.uncertainty.stages.reliability import Reliability

_WRITTEN: list[File] = [PAGE, FIGURES, HEADLINES]
_TESTS, _LAYERS = File("tests", "results/tests.csv"), File("layers", "results/layers.csv")
_page = partial(Stage, writes=_WRITTEN, uses=[P.seed], needs=OF_A_PAGE, assets=ASSETS)


@_page(reads=OF_CORPORA)
def corpus_page(work: Work) -> None:
    found = Corpus.read(work)
    _write(work, "corpus", found, (own.results.revisions for own in found.values()))


@_page(reads=[Differences])
def differences_page(work: Work) -> None:
    _write(work, "differences", DifferenceResults.read(work))


@_page(reads=OF_SOFTMAX)
def softmax_page(work: Work) -> None:
    found = SoftmaxResults.read(work)
    _write(work, "softmax", found, (own.run.revisions for own in found.values()))


@_page(reads=[VectorGeometry], writes=[*_WRITTEN, _TESTS])
def vectors_page(work: Work) -> None:
    (results,) = (found := VectorResults.read(work)).values()
    _write(work, "vectors", found, [results.found.revisions])
    write_table(results.found.table, work.path(_TESTS))


@_page(reads=[LayerGeometry], writes=[*_WRITTEN, _LAYERS])
def layers_page(work: Work) -> None:
    (results,) = (found := LayerResults.read(work)).values()
    _write(work, "layers", found, (model.revisions for model in results.models))
    write_table(results.table(), work.path(_LAYERS))


@_page(reads=[GraphControls])
def graphs_page(work: Work) -> None:
    _write(work, "graphs", GraphResults.read(work))


@_page(reads=[Reliability])
def reliability_page(work: Work) -> None:
    _write(work, "reliability", ReliabilityResults.read(work))


def _write(
    work: Work, kind: str, found: Mapping[str, Section], revisions: Iterable[Mapping[str, str]] = ()
) -> None:
    command = shlex.join(["curvimeter", *map(_without_path, sys.argv[1:])])
    write_report(work, {kind: found}, provenance_of(revisions), command)


def _without_path(argument: str) -> str:
    option, equals, value = argument.partition("=")
    return option + equals + shown(value) if option.startswith("--") else shown(argument)
