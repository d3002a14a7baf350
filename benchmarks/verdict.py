"""Can the verdict be trusted? Repeated studies whose truth is known.

margin         the sizes of planted flat fits, from which the flat margin is set
null [STUDY]   twenty studies on labels drawn from the flat `main` head of a finished study
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import torch

from curvimeter.analyses.heads.measure import evidence
from curvimeter.analyses.heads.records.windows import Splits
from curvimeter.analyses.heads.section.words import verdict_sentence
from curvimeter.analyses.heads.trials.planted import planted_verdict, warped_flat
from curvimeter.models.features.store import read_features
from curvimeter.models.heads.checkpoints import Checkpoint
from curvimeter.models.heads.fitting import FitSettings, Fitter, locate
from curvimeter.study.parameters import load_params


def margin() -> None:
    # Seeds from 1,000 are for setting the rule, and those from 0 for testing it.
    runs = [planted_verdict(warped_flat, seed, nulls=2) for seed in range(1000, 1005)]
    print("largest size of a flat fit:", max(max(run["sizes"]) for run in runs))


def null(study: str = ".") -> None:
    results, params = Path(study, "results"), load_params(Path(study, "params.yaml"))
    teacher = Checkpoint.load(results / "branches/main/checkpoint.safetensors")
    splits = Splits.load(results / "model/windows.json").splits
    features = read_features(results / "model/features.npy", splits)
    settings = FitSettings(**params.heads.model_dump(exclude={"max_tokens"}))
    verdicts: Counter[str] = Counter()
    for seed in range(20):
        generator = np.random.default_rng(seed)
        train, validation = np.array(features["train"]), np.array(features["validation"])
        for split in train, validation:
            chance = locate(teacher.head, teacher.reference, split)[1].numpy()
            split["correct"] = generator.random(len(split)) < chance
        fitter = Fitter(teacher.reference, train, validation, settings)
        heads, _ = fitter.fit_branch("position_dependent", teacher.model["vocabulary"], generator)
        fitted = Checkpoint(**{**vars(teacher), "heads": {"head": heads["seeds"][:1], **heads}})
        held_out = features["test"][
            generator.permutation(len(features["test"]))[: params.probes.tokens]
        ]
        with torch.no_grad():
            result = evidence.curvature_verdict(fitted, train, held_out, generator)
        verdicts[result["verdict"]] += 1
        print(f"study {seed}: {verdict_sentence(result)}", flush=True)
    print(dict(verdicts))


torch.set_num_threads(1)
{"margin": margin, "null": null}[sys.argv[1]](*sys.argv[2:])
