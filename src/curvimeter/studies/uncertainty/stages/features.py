from curvimeter.errors import located
from curvimeter.pipeline.stage import File, Needs, Stage
from curvimeter.studies.parameters import (
    P,
    Params,
    Work,
    of_the_heads,
    running_a_model,
    tokens_for_heads,
)
from curvimeter.studies.uncertainty.stages.windows import WINDOWS, Splits

FEATURES = File("features", "results/model/features.npy", text=of_the_heads)


def _needs(params: Params) -> Needs:
    frozen = any(branch.backbone == "frozen" for branch in params.branches.values())
    return running_a_model(params, tokens_for_heads(params)) if frozen else Needs(idle=True)


@Stage(
    reads=[WINDOWS, Splits],
    writes=[FEATURES],
    uses=[P.model.name, P.model.precision, P.heads.max_tokens, P.threads.model],
    needs=_needs,
)
def features(work: Work) -> None:
    """Run the frozen backbone over every window, once for all branches."""
    from curvimeter.models.backbones.backbone import Backbone
    from curvimeter.models.backbones.devices import best_device, claim_gpus, resolve_precision
    from curvimeter.models.features.extraction import write_features
    from curvimeter.models.features.store import write_no_features
    from curvimeter.text.window_store import read_windows

    if work.job.needs.idle:
        write_no_features(work.path(FEATURES))
        return
    claim_gpus(work.job.needs.gpus)
    model, windows = work.params.model, read_windows(work.path(WINDOWS), work.read(Splits).splits)
    with located("model"):
        precision = resolve_precision(model.precision)
        backbone = Backbone.pretrained(work.job.model(model.name), precision).to(best_device())
        write_features(work.path(FEATURES), backbone, windows, work.params.heads.max_tokens)
