"""Two optimizer steps of the 354m preset on the CPU, with a batch of two, on local text."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import data_file, new_study, run_measured

from curvimeter.commands.layout import editable_yaml

TRAIN = """
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.study.parameters import load_params
job = all_jobs(load_params())["train@real_geodesic"]
job.keep_to_threads()
from pathlib import Path
from curvimeter.pipeline.runner import Work
from curvimeter.analyses.heads.stages import _backbone_training as backbone_training
backbone_training.write_features = lambda *_: None  # only the steps are measured
model, curve = backbone_training.train_backbone(Work(job, Path(), 2), {})
print(sum(weight.numel() for weight in model.parameters()), curve, file=open("result", "w"))
"""

with TemporaryDirectory() as temporary:
    study = new_study(Path(temporary), "354m")
    params = editable_yaml().load(study / "params.yaml")
    params["model"].update(gpus=0, precision="auto")
    params["text"].update(
        source={"path": str(data_file("wikipedia.parquet"))},
        test=None,
        train_tokens=50_000,
        validation_tokens=1024,
        test_tokens=1024,
    )
    params["training"].update(steps=2, batch=2, warmup_steps=0)
    editable_yaml().dump(params, study / "params.yaml")
    run_measured([sys.executable, "-m", "curvimeter.stages", "windows"], study)
    usage = run_measured([sys.executable, "-c", TRAIN], study)
    print(f"{usage.seconds:.0f} s, {usage.peak_mb:.0f} MB; weights and losses:")
    print((study / "result").read_text())
