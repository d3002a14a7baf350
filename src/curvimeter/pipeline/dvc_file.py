"""`dvc.yaml`, derived from the stage table: `python -m curvimeter.pipeline.dvc_file > dvc.yaml`."""

import io
from typing import Any

from ruamel.yaml import YAML

from curvimeter.pipeline.stage_table import FILES, PRODUCER, STAGES, Stage

_HEADER = """\
# The Snakefile's stages, for DVC. Written by `python -m curvimeter.pipeline.dvc_file`.
# DVC cannot depend on installed code or on an optional input file. So `fingerprints` always
# runs, and rewrites a job's small file only if its code, sources or parameters have changed.
"""
_METRICS = "metrics"
_PLOTS = {
    "loss": {"x": "step", "y": "validation"},
    "reliability": {"x": "confidence", "y": "accuracy"},
}


def render() -> str:
    fingerprints = {
        "cmd": "python -m curvimeter.pipeline.fingerprints",
        "always_changed": True,
        "outs": [{"results/fingerprints": {"persist": True}}],
    }
    stages = {name: _stage(stage) for name, stage in STAGES.items()}
    writer, text = YAML(), io.StringIO()
    writer.indent(sequence=4, offset=2)
    writer.dump({"stages": {"fingerprints": fingerprints, **stages}}, text)
    return _HEADER + text.getvalue()


def _stage(stage: Stage) -> dict[str, Any]:
    def path(name: str) -> str:
        if PRODUCER[name].each and not stage.each:  # DVC has no list of files, only their folder
            return FILES[name].partition("/{key}")[0]
        return FILES[name].format(key="${key}")

    own = f"{stage.name}/${{key}}" if stage.each else stage.name
    outputs = stage.outputs.split()
    plain = [name for name in outputs if name not in (_METRICS, *_PLOTS)]
    body: dict[str, Any] = {
        "cmd": f"python -m curvimeter.stages {own.replace('/', ' ')}",
        "deps": [
            f"results/fingerprints/{own}.json",
            *dict.fromkeys(map(path, stage.inputs.split())),
        ],
        "params": [key.format(key="${key}") for key in stage.params.split() if "?" not in key],
        "outs": [*map(path, plain), f"results/receipts/{own}.json"],
        "metrics": [path(name) for name in outputs if name == _METRICS],
        "plots": [{path(name): _PLOTS[name]} for name in outputs if name in _PLOTS],
    }
    body = {key: value for key, value in body.items() if value}
    return {"foreach": f"${{{stage.each}}}", "do": body} if stage.each else body


if __name__ == "__main__":
    print(render(), end="")
