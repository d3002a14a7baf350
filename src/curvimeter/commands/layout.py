"""Lay out a study: its parameters, and the few files that point at the installed package."""

import io
import shutil
import subprocess
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruamel.yaml import YAML, CommentedMap, CommentedSeq

from curvimeter.errors import InputError
from curvimeter.io.results import write_if_changed
from curvimeter.pipeline.hashing import digest, hash_path
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.pipeline.ownership import listing, refuse_replacing
from curvimeter.pipeline.releases import LaidOut, as_laid_out
from curvimeter.pipeline.settings import Section, TextSource
from curvimeter.pipeline.sharing import ignore_data
from curvimeter.pipeline.stage import TEMPLATE
from curvimeter.study.parameters import Params, load_params

PRESETS = TEMPLATE / "workflow" / "presets"
_COPIED = "Snakefile", "dvc.yaml", "profiles/default/config.yaml", "workflow/slurm/config.yaml"
_ENVIRONMENTS = "envs/requirements.txt", "envs/conda.yaml"
_SETTINGS_OF_TOOLS = {
    ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n",
    ".dvcignore": ".snakemake_timestamp\n",  # or it would change its folder's hash
    ".gitignore": "/.snakemake/\n/results/\n/logs/\n/dvc_plots/\n/.venv/\n",
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
}
_HEADING = (
    "# Every key is described in docs/parameters.md. DVC needs each one to stay in the file.\n"
)


def editable_yaml() -> Any:
    """Reads and writes YAML with its comments kept."""
    yaml = YAML()
    yaml.width = 200
    yaml.representer.add_representer(
        type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def params_text(preset: str = "default") -> str:
    """From the schema, since the checkout's params.yaml is a study that may have been edited."""
    names = sorted(file.stem for file in PRESETS.glob("*.yaml"))
    if preset not in names:
        raise InputError(f'there is no preset "{preset}". Choose from {", ".join(names)}.')
    entries = YAML(typ="safe").load(PRESETS / "default.yaml")
    params, text = _commented(Params.model_validate(entries)), io.StringIO()
    changes = {} if preset == "default" else YAML(typ="safe").load(PRESETS / f"{preset}.yaml")
    for key, value in changes.items():
        if key in entries or not isinstance(value, dict):
            params[key] = value
        else:
            params[key].update(value)
    editable_yaml().dump(params, text)
    return _HEADING + text.getvalue()


def workflow_files() -> dict[str, str]:
    """What an upgrade may have to rewrite."""
    return {name: as_laid_out(TEMPLATE / name) for name in (*_COPIED, *_ENVIRONMENTS)}


def record_files(folder: Path, trained: Iterable[str] = ()) -> None:
    """Note what was laid out, with any models that were `trained` for it."""
    record = folder / LaidOut.file.path
    models = LaidOut.load(record).models if record.exists() else {}
    models |= {name: str(hash_path(folder / name)) for name in trained}
    hashes = {name: digest(text) for name, text in workflow_files().items()}
    write_if_changed(record, LaidOut(files=hashes, models=models).as_text())


def write_tool_files(folder: Path) -> None:
    """All of a new study but its parameters."""
    for name, text in (workflow_files() | _SETTINGS_OF_TOOLS).items():
        write_if_changed(folder / name, text)
    record_files(folder)
    ignore_data(folder)


def lay_out(folder: Path, preset: str) -> None:
    """Write nothing unless every file can be written without replacing one."""
    with TemporaryDirectory() as temporary:
        staged = Path(temporary)
        (staged / "params.yaml").write_text(params_text(preset), "utf-8")
        write_tool_files(staged)
        jobs = all_jobs(load_params(staged / "params.yaml"), folder.joinpath).values()
        logs = [str(job.own_file("logs", ".log").relative_to(folder)) for job in jobs]
        refuse_overwriting(folder, [*listing(staged), *logs])
        refuse_replacing(jobs)
        if preset == "tiny":
            from curvimeter.models.tiny_model import write_tiny_model

            write_tiny_model(staged / "models" / "tiny")
            record_files(staged, trained=["models/tiny"])
            refuse_overwriting(folder, listing(staged))
        for name in listing(staged):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(staged / name, folder / name)
    start_git(folder)


def start_git(folder: Path) -> None:
    """DVC's experiments and diffs need a Git repository at its own root."""
    if not (folder / ".git").exists():
        if shutil.which("git"):
            subprocess.run(["git", "init", "--quiet", str(folder.absolute())], check=True)
        else:
            with (folder / ".dvc/config").open("a") as config:
                config.write("    no_scm = true\n")


def _commented(value: object, top: bool = True) -> Any:
    """Parameters as YAML, with each field's description as a comment."""
    if isinstance(value, TextSource):
        return value.model_dump(exclude_defaults=True)
    if isinstance(value, float):  # with no exponent, which YAML 1.1 parsers take for text
        return YAML().load(f"{Decimal(repr(value)):f}")
    if isinstance(value, list):
        listed = CommentedSeq(value)
        listed.fa.set_flow_style()
        return listed
    if not isinstance(value, Section | dict):
        return str(value) if isinstance(value, str) else value
    mapped = CommentedMap((key, _commented(inner, False)) for key, inner in dict(value).items())
    for key, field in type(value).model_fields.items() if isinstance(value, Section) else ():
        if field.description and top:
            mapped.yaml_set_comment_before_after_key(key, before=f"\n{field.description}")
        elif field.description:
            mapped.yaml_add_eol_comment(field.description, key, column=0)
    return mapped


def refuse_overwriting(folder: Path, names: Iterable[str]) -> None:
    taken = [name for name in names if (folder / name).exists() or (folder / name).is_symlink()]
    if taken:
        more = " and more" if len(taken) > 3 else ""
        raise InputError(
            f"{folder} already holds {', '.join(taken[:3])}{more}, and "
            "nothing was written. Choose another folder."
        )
