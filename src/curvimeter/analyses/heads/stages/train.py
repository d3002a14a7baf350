from dataclasses import replace

from curvimeter.analyses.heads.parameters import BRANCH, HeadsParams, P, Work, tokens_for_heads
from curvimeter.analyses.heads.records.features import FEATURES
from curvimeter.analyses.heads.records.training import (
    CHECKPOINT,
    LOSS,
    LOSS_COLUMNS,
    TRAINED_FEATURES,
)
from curvimeter.analyses.heads.records.windows import WINDOWS, Splits
from curvimeter.pipeline.stage import Change, Needs, Stage
from curvimeter.toolkit.parameters import running_a_model


def _needs(params: HeadsParams, branch: str) -> Needs:
    backbone = params.branches[branch].backbone
    if backbone == "frozen":
        return Needs(mem_mb=4000, runtime=60, seconds=5 + params.heads.steps / 30)
    uses = P.model.config, P.training, P.threads.model
    trained_on = params.training.steps * params.training.batch * params.model.window
    tokens = 3 * trained_on / params.training.processes + tokens_for_heads(params)
    needs = running_a_model(params, tokens, params.training.processes)
    return replace(needs, mem_mb=16000, runtime=1440, weights=backbone == "finetune", uses=uses)


@Stage(
    each=[BRANCH],
    reads=[WINDOWS, Splits, FEATURES],
    writes=[CHECKPOINT, LOSS, TRAINED_FEATURES],
    uses=[P.seed, P.branches[BRANCH.key], P.heads, P.model.name, P.model.precision, P.model.window],
    needs=_needs,
    changes=[
        Change(
            "0.2.0",
            "sizes that derive from model.config did not follow it",
            lambda job: (
                job.params.model.config
                and job.params.branches[job.keys["branch"]].backbone == "scratch"
            ),
        )
    ],
)
def train(work: Work) -> None:
    """Train a branch's head, with the seeds, flat null and baseline that its verdict needs."""
    from curvimeter.analyses.heads.measure.training import fit_checkpoint
    from curvimeter.io.results import write_plot_rows
    from curvimeter.models.backbones.devices import resolve_precision
    from curvimeter.models.features.store import backbone_field, read_features, write_no_features
    from curvimeter.models.heads.checkpoints import FittedOn

    params, layout = work.params, work.read(Splits)
    branch = params.branches[work.key]
    model = FittedOn(
        name=params.model.name,
        revision=layout.revisions.get(params.model.name),
        window=params.model.window,
        start_token=layout.start_token,
        backbone=branch.backbone,
        vocabulary=layout.vocabulary,
        precision=params.model.precision,
    )
    if branch.backbone == "frozen":
        joint, joint_losses = None, None
        write_no_features(work.path(TRAINED_FEATURES))
        features = read_features(work.path(FEATURES), layout.splits)
        model["weights"] = backbone_field(features["train"], "weights") or ""
        model["tokenizer_digest"] = layout.tokenizer_digest
    else:
        from curvimeter.analyses.heads.stages._backbone_training import train_backbone

        joint, joint_losses = train_backbone(work, model)
        features = read_features(work.path(TRAINED_FEATURES), layout.splits)
    # The features may come from another machine, or from a GPU that this job cannot see.
    precision = backbone_field(features["train"], "precision")
    model["precision"] = precision or resolve_precision(model["precision"])
    checkpoint, losses = fit_checkpoint(
        branch.metric, model, features, params.heads, params.seed, joint
    )
    checkpoint.save(work.path(CHECKPOINT))
    write_plot_rows(work.path(LOSS), LOSS_COLUMNS, joint_losses or losses)
