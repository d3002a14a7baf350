from dataclasses import field, replace

from curvimeter.pipeline.stage import Change, File, Needs, Record, Stage
from curvimeter.studies.parameters import IN_LAYERS, LAYERS, P, Params, Work, reading_a_text

CLOUD_MEASURES = "dimension", "ollivier", "delta"
CONTROLS = "untrained", "shuffled"


class LayerGeometry(Record):
    file = File("layer_geometry", IN_LAYERS + "layers.json")
    model: str
    source: str
    revisions: dict[str, str]
    precision: str
    tokens: int
    units: str  # what the intervals resample
    unit_count: int
    rows: list[dict[str, float]]  # those of `layers.csv`
    reading: list[str] = field(default_factory=list)  # what was made of the source


def _needs(params: Params, name: str) -> Needs:
    own = params.layers[name]
    needs = reading_a_text(params, own.model, own.text, 3 * own.passages * own.window)
    return replace(needs, seconds=30, revision=own.revision)


@Stage(
    each=[LAYERS],
    writes=[LayerGeometry],
    uses=[P.seed, P.layers[LAYERS.key], P.model.precision, P.threads.model],
    needs=_needs,
    changes=[Change("0.3.0", "it could lose or shift a layer")],
)
def layer_geometry(work: Work) -> None:
    """Dimension, curvature, δ and turning angle by layer, against no training and no word order."""
    import numpy as np

    from curvimeter.models.backbones.devices import claim_gpus, resolve_precision
    from curvimeter.models.backbones.layers import LayerStack
    from curvimeter.studies.passages import passages_of
    from curvimeter.studies.representations.layer_measures import layer_rows
    from curvimeter.studies.representations.layer_states import LayerStates
    from curvimeter.text.passages import independent_units, sample_places
    from curvimeter.text.tokenizing import end_tokens, load_tokenizer, start_tokens

    claim_gpus(work.job.needs.gpus)
    params, own = work.params, work.params.layers[work.key]
    model = work.job.model(own.model or params.model.name)
    at = f"@{own.revision}" if own.revision else ""
    tokenizer = load_tokenizer(model.file("tokenizer.json"))
    stack = LayerStack.pretrained(model, precision := resolve_precision(params.model.precision))
    start, ending = len(start_tokens(tokenizer)), end_tokens(tokenizer)
    window = min(own.window, stack.context or own.window) - len(ending)
    source = own.text or params.text.test or params.text.source
    passages, reading = passages_of(work.job, source, tokenizer, own.passages, window)
    stream, texts = np.random.default_rng(params.seed), [passage.ids for passage in passages]
    places = sample_places(passages, own.states, 1, stream)
    shuffled = [ids[:start] + stream.permutation(ids[start:]).tolist() for ids in texts]
    runs = {
        "": LayerStates.of(stack, texts, ending, places, model.name),
        "shuffled": LayerStates.of(stack, shuffled, ending, places, "shuffled"),
    }
    del stack
    stack = LayerStack.untrained(model, precision, params.seed)
    runs["untrained"] = LayerStates.of(stack, texts, ending, places, "untrained")
    units, unit_name = independent_units(passages)
    found = LayerGeometry(
        model=model.label + at,
        source=reading.source.label,
        reading=[reading.said],
        revisions=reading.revisions
        | {name + at: commit for name, commit in model.resolved().items()},
        precision=precision,
        tokens=sum(map(len, texts)),
        units=unit_name,
        unit_count=len(set(units)),
        rows=layer_rows(runs, units, places, params.seed, work.threads),
    )
    work.write(found)
