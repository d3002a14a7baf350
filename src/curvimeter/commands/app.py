"""The `curvimeter` command. Each subcommand imports what it needs when it runs."""

import io
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from pkgutil import iter_modules

import typer

from curvimeter import __version__, analyses
from curvimeter.commands.backup import backup
from curvimeter.commands.fetch import fetch
from curvimeter.commands.init import init
from curvimeter.commands.pin import pin
from curvimeter.commands.publish import publish
from curvimeter.commands.pull import pull
from curvimeter.commands.trials import trials
from curvimeter.commands.upgrade import upgrade
from curvimeter.commands.verify import verify
from curvimeter.errors import AsFlags
from curvimeter.program import as_a_program


def _commands_of(analysis: str) -> Iterator[Callable[..., None]]:
    """Each module of an analysis's `commands` folder has a function of its own name."""
    package = import_module(f"curvimeter.analyses.{analysis}.commands")
    for module in iter_modules(package.__path__):
        yield getattr(import_module(f"{package.__name__}.{module.name}"), module.name)


app = typer.Typer(
    help="Measure the curvature of language, and of a model's uncertainty.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (command for name in analyses.NAMES for command in _commands_of(name)):
    app.command()(command)
for command in init, upgrade, verify, pin, publish, pull, fetch, backup, trials:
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
