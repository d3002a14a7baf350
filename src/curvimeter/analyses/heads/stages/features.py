from curvimeter.analyses.heads.parameters import HeadsParams, P, Work, tokens_for_heads
from curvimeter.analyses.heads.records.features import FEATURES
from curvimeter.analyses.heads.records.windows import WINDOWS, Splits
from curvimeter.errors import located
from curvimeter.pipeline.stage import Needs, Stage
from curvimeter.toolkit.parameters import running_a_model


def _needs(params: HeadsParams) -> Needs:
    if not any(branch.backbone == "frozen" for branch in params.branches.values()):
        return Needs(idle=True)
    return running_a_model(params, tokens_for_heads(params))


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
    from curvimeter.text.window_store import read_windows

    claim_gpus(work.job.needs.gpus)
    model = work.params.model
    windows = read_windows(work.path(WINDOWS), work.read(Splits).splits)
    with located("model"):
        precision = resolve_precision(model.precision)
        backbone = Backbone.pretrained(work.job.model(model.name), precision).to(best_device())
        write_features(work.path(FEATURES), backbone, windows, work.params.heads.max_tokens)
