"""The flat-or-curved verdict, the published diagnostics, and the probes."""

import numpy as np

from curvimeter.files.results import Json, write_json
from curvimeter.pipeline.runner import Work
from curvimeter.stages._branch import named_under, read_branch
from curvimeter.uncertainty import evidence
from curvimeter.uncertainty.bootstrap import DocumentBootstrap, side_of, with_interval
from curvimeter.uncertainty.probes import Prober


def run(work: Work) -> None:
    checkpoint, features, layout = read_branch(work)
    params, test = work.params, features["test"]
    generator = np.random.default_rng(params.seed)
    held_out = test[np.sort(generator.permutation(len(test))[: params.probes.tokens])]
    resampler = DocumentBootstrap(held_out["document"], params.evaluation.resamples, params.seed)
    verdict = evidence.curvature_verdict(checkpoint, features["train"], held_out, generator)
    density = evidence.density_claim(checkpoint, features["train"], held_out, resampler)
    prober = Prober(checkpoint, held_out)
    senses = {
        name: prober.word_senses(
            part, layout["senses"][name], params.probes.permutations, generator
        )
        for name, part in named_under("senses/", features).items()
    }
    conclusions = {"verdict": verdict.pop("sentence")}
    if "random_logits" in verdict:
        conclusions["random_logits"] = verdict["random_logits"].pop("sentence")
    conclusions["density"] = density.pop("sentence")
    for name, readings in senses.items():
        conclusions[f"senses_{name}"] = _sense_sentence(name, readings["sentence_end"])
    write_json(
        work.output["probe"],
        {
            "metric": checkpoint.kind,
            "verdict": verdict["verdict"],
            "conclusions": conclusions,
            "curvature": verdict,
            **prober.published_diagnostics(),
            **prober.prompts(features["prompts"], layout["prompts"]),
            "word_senses": senses,
            "density": density,
            "map": prober.curvature_map(),
        },
    )


def _sense_sentence(name: str, found: Json) -> str:
    own, gain = found["metric"], found["metric_minus_diagonal"]
    apart = "further apart" if own["p_value"] <= 0.05 else "no further apart"
    relation = {1: "above", 0: "no different from", -1: "below"}[side_of(gain)]
    return (
        f"In the {name} sentences, two senses lie {apart} than two contexts of one sense: the "
        f"ratio is {with_interval(own['ratio'])} (p = {own['p_value']:.2g}), {relation} the "
        f"diagonal's {found['diagonal']['ratio']['value']:.3f}."
    )
