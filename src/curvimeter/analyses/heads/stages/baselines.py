from dataclasses import replace
from functools import partial

from curvimeter.analyses.heads.parameters import HeadsParams, P, Work
from curvimeter.analyses.heads.records.baselines import Baselines
from curvimeter.errors import located
from curvimeter.pipeline.receipts import names_a_path
from curvimeter.pipeline.stage import Change, Needs, Stage
from curvimeter.toolkit.parameters import running_a_model

_PROTOCOL = P.text.test, P.text.test_tokens, P.model.window, P.model.precision


def _needs(params: HeadsParams) -> Needs:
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
    from curvimeter.io.hub import ModelRef
    from curvimeter.models.backbones.devices import claim_gpus
    from curvimeter.models.backbones.protocol import ModelScores, score_model
    from curvimeter.toolkit.reading import pinned
    from curvimeter.toolkit.sources import source_of

    params = work.params
    assert params.text.test, "the parameters refuse baselines without it"
    claim_gpus(work.job.needs.gpus)
    with located("text.test"):
        source, revisions = pinned(source_of(work.job, params.text.test))

    def score(model: ModelRef) -> ModelScores:
        window, tokens = params.model.window, params.text.test_tokens
        with located("baselines"):
            return score_model(model, source, window, tokens, params.model.precision, params.seed)

    models = list(map(work.job.model, params.baselines))
    tasks = {str(number): partial(score, model) for number, model in enumerate(models)}
    scored = Baselines(models={}, revisions=revisions)
    for model, scores in zip(models, work.results(tasks, threads=1).values(), strict=True):
        scored.models[model.label] = scores
        scored.revisions |= model.resolved()
    work.write(scored)
