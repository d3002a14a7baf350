from dataclasses import replace

from curvimeter.analyses.uncertainty.parameters import SOFTMAX, P, UncertaintyParams, Work
from curvimeter.analyses.uncertainty.records.states import TABLES, SoftmaxRun
from curvimeter.pipeline.receipts import names_a_path
from curvimeter.pipeline.stage import Change, Needs, Stage
from curvimeter.toolkit.chats import check_template
from curvimeter.toolkit.parameters import reading_a_text, text_to_measure

_TOKENS_A_STATE = 160  # predicting this many takes about as long as measuring one state


def _needs(params: UncertaintyParams, name: str) -> Needs:
    entry = params.softmax[name]
    states = (3 if entry.compare else 2) * entry.states + 5 * entry.null_states
    needs = reading_a_text(params, entry.model, entry.text, _TOKENS_A_STATE * states)
    return replace(needs, revision=entry.revision)


@Stage(
    each=[SOFTMAX],
    writes=[*TABLES, SoftmaxRun],
    uses=[P.seed, P.softmax[SOFTMAX.key], P.model.precision, P.text.other_domains, P.threads.model],
    needs=_needs,
    check=check_template,
    assets=["text/word_senses.csv"],
    changes=[Change("0.3.0", "it holds a path of this machine", names_a_path)],
)
def softmax_states(work: Work) -> None:
    """The curvature of a model's own predictions, state by state, beside its nulls."""
    from curvimeter.analyses.uncertainty.measure.plan import Plan
    from curvimeter.analyses.uncertainty.measure.states import measure_states
    from curvimeter.analyses.uncertainty.records.tables import write_states
    from curvimeter.models.backbones.devices import best_device, claim_gpus
    from curvimeter.models.backbones.given import GivenModel
    from curvimeter.toolkit.sources import source_of

    claim_gpus(work.job.needs.gpus)
    params, entry = work.params, work.params.softmax[work.key]
    reference = work.job.model(entry.model or params.model.name)
    model = GivenModel.stored(reference, params.model.precision, best_device())
    model = model.as_checkpoint(entry.revision)
    plan = Plan(
        text=source_of(work.job, text_to_measure(params, entry.text)),
        other_domains={
            name: source_of(work.job, source) for name, source in params.text.other_domains.items()
        },
        states=entry.states,
        null_states=entry.null_states,
        window=entry.window,
        seed=params.seed,
        tempered=bool(entry.compare),
    )
    tables, run = measure_states(model, plan, work.threads)
    for table, file in zip(tables, TABLES, strict=True):
        write_states(table, work.path(file))
    work.write(run)
