from dataclasses import replace

from curvimeter.analyses.layers.parameters import LAYERS, LayersParams, P, Work
from curvimeter.analyses.layers.records import LayerRecord
from curvimeter.pipeline.stage import Change, Needs, Stage
from curvimeter.toolkit.chats import check_template
from curvimeter.toolkit.parameters import reading_a_text, text_to_measure


def _needs(params: LayersParams, name: str) -> Needs:
    entry = params.layers[name]
    tokens = 3 * entry.passages * entry.window  # with the two controls
    needs = reading_a_text(params, entry.model, entry.text, tokens)
    return replace(needs, seconds=30, revision=entry.revision)


@Stage(
    each=[LAYERS],
    writes=[LayerRecord],
    uses=[P.seed, P.layers[LAYERS.key], P.model.precision, P.threads.model],
    needs=_needs,
    check=check_template,
    changes=[Change("0.3.0", "it could lose or shift a layer, and had too few controls")],
)
def layer_geometry(work: Work) -> None:
    """Dimension, curvature, δ and turning angle by layer, against no training and no word order."""
    from curvimeter.analyses.layers.measure.layers import measure_layers
    from curvimeter.models.backbones.devices import best_device, claim_gpus
    from curvimeter.models.backbones.given import GivenModel
    from curvimeter.toolkit.sources import source_of

    claim_gpus(work.job.needs.gpus)
    params, entry = work.params, work.params.layers[work.key]
    reference = work.job.model(entry.model or params.model.name)
    model = GivenModel.stored(reference, params.model.precision, best_device())
    source = source_of(work.job, text_to_measure(params, entry.text))
    work.write(measure_layers(model, source, entry, params.seed, work.threads))
