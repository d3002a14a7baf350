import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from curvimeter.errors import located
from curvimeter.io.results import to_plain
from curvimeter.pipeline.receipts import names_a_path
from curvimeter.pipeline.stage import Change, File, Needs, Record, Stage
from curvimeter.studies.parameters import P, Params, Work, running_a_model

if TYPE_CHECKING:
    from curvimeter.models.backbones.protocol import ModelScores

_PROTOCOL = P.text.test, P.text.test_tokens, P.model.window, P.model.precision


class Baselines(Record):
    file = File("baselines", "results/model/baselines.json")
    models: dict[str, "ModelScores"]
    revisions: dict[str, str]


def _needs(params: Params) -> Needs:
    if not params.baselines:
        return Needs(idle=True)
    return replace(running_a_model(params, params.text.test_tokens), parts=len(params.baselines))


@Stage(
    writes=[Baselines],
    uses=[P.seed, P.baselines, *_PROTOCOL, P.threads.model],
    needs=_needs,
    in_parts=True,
    changes=[
        Change("0.2.0", "it fed no model its start token", lambda job: not job.needs.idle),
        Change("0.3.0", "it holds a path of this machine", names_a_path),
    ],
)
def baselines(work: Work) -> None:
    """Score other models' own softmax on the test text, under the published protocol."""
    scored, params = Baselines(models={}, revisions={}), work.params
    if not work.job.needs.idle and params.text.test:
        from curvimeter.models.backbones.devices import claim_gpus
        from curvimeter.models.backbones.protocol import score_model
        from curvimeter.studies.sources import pinned_source

        claim_gpus(work.job.needs.gpus)
        with located("text.test"):
            source, scored.revisions = pinned_source(work.job, params.text.test)
        settings = params.model.window, params.text.test_tokens, params.model.precision, params.seed
        models = list(map(work.job.model, params.baselines))

        def write(number: int, path: Path) -> None:
            with located("baselines"):
                path.write_text(
                    json.dumps(to_plain(score_model(models[number], source, *settings)))
                )

        files = work.units({str(n): partial(write, n) for n in range(len(models))}, threads=1)
        for model, path in zip(models, files.values(), strict=True):
            scored.models[model.label] = json.loads(path.read_text())
            scored.revisions |= model.resolved()
    work.write(scored)
