from dataclasses import field

from curvimeter.pipeline.receipts import names_a_path
from curvimeter.pipeline.stage import Change, File, Needs, Record, Stage
from curvimeter.studies.parameters import (
    IN_SOFTMAX,
    SOFTMAX,
    P,
    Params,
    Work,
    of_a_softmax,
    reading_a_text,
)

STATES = File("states", IN_SOFTMAX + "states.parquet")
OTHER_STATES = File("other_states", IN_SOFTMAX + "other_states.parquet")
CONTEXTS = File("contexts", IN_SOFTMAX + "contexts.parquet", text=of_a_softmax)
TABLES = STATES, OTHER_STATES, CONTEXTS
DIRECTIONS = "sectional", "along_text"
NULLS = "dealt", "gaussian", "untrained"


class SoftmaxRun(Record):
    file = File("softmax_run", IN_SOFTMAX + "run.json")
    model: str
    precision: str
    revisions: dict[str, str]
    sources: list[str]  # the text, and then each other domain
    units: str = "documents"  # what `unit` numbers
    reading: list[str] = field(default_factory=list)  # what was made of each source


def _needs(params: Params, name: str) -> Needs:
    own = params.softmax[name]
    return reading_a_text(params, own.model, own.text, 300 * (2 * own.states + 3 * own.null_states))


@Stage(
    each=[SOFTMAX],
    writes=[*TABLES, SoftmaxRun],
    uses=[P.seed, P.softmax[SOFTMAX.key], P.model.precision, P.text.other_domains, P.threads.model],
    needs=_needs,
    assets=["text/word_senses.csv"],
    changes=[Change("0.3.0", "it holds a path of this machine", names_a_path)],
)
def softmax_states(work: Work) -> None:
    """The curvature of a model's own predictions, state by state, beside three nulls."""
    from curvimeter.models.backbones.devices import claim_gpus
    from curvimeter.studies.uncertainty.softmax.states import SoftmaxStates
    from curvimeter.studies.uncertainty.softmax.tables import write_tables

    claim_gpus(work.job.needs.gpus)
    measured = SoftmaxStates(work)
    write_tables(*measured.tables(), list(map(work.path, TABLES)))
    work.write(measured.run)
