"""The `curvimeter` command. Each subcommand imports what it needs when it runs."""

import io
import sys

import typer

from curvimeter import __version__
from curvimeter.commands import analyses, comparing, graph, measure, study
from curvimeter.errors import AsFlags
from curvimeter.program import as_a_program

app = typer.Typer(
    help="Measure the curvature of language, and of a model's uncertainty.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(analyses.corpus, analyses.uncertainty, analyses.vectors, analyses.layers),
    *(graph.graph, measure.calibration, measure.score),
    *(comparing.compare, comparing.reliability),
    *(study.init, study.upgrade, study.verify, study.pin, study.fetch, study.backup),
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    if version:
        print(__version__)
        raise typer.Exit


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # tokens hold any script, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8")
    with as_a_program(AsFlags()):
        app()
