from dataclasses import replace

from curvimeter.pipeline.settings import HoldsText
from curvimeter.pipeline.stage import Change, File, Needs, Stage
from curvimeter.studies.parameters import (
    BRANCH,
    IN_BRANCH,
    P,
    Params,
    Work,
    of_the_heads,
    running_a_model,
    tokens_for_heads,
)
from curvimeter.studies.uncertainty.stages.features import FEATURES
from curvimeter.studies.uncertainty.stages.windows import WINDOWS, Splits


def _learnt_by_the_backbone(params: Params, branch: str) -> list[HoldsText]:
    """A backbone can recite what it was trained on. A head is too small, and predicts no token."""
    return [] if params.branches[branch].backbone == "frozen" else [params.text.source]


CHECKPOINT = File("checkpoint", IN_BRANCH + "checkpoint.safetensors", text=_learnt_by_the_backbone)
LOSS = File("loss", IN_BRANCH + "loss.csv", plot=("step", "validation"))
OWN_FEATURES = File("own_features", IN_BRANCH + "features.npy", text=of_the_heads)
_LOSS_COLUMNS = ["step", "train", "validation", "train_next_token", "validation_next_token"]


def _needs(params: Params, branch: str) -> Needs:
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
    writes=[CHECKPOINT, LOSS, OWN_FEATURES],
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
    import numpy as np
    import torch

    from curvimeter.geometry.riemann.readings import squared_median_distance
    from curvimeter.io.results import write_plot_rows
    from curvimeter.models.backbones.devices import resolve_precision
    from curvimeter.models.features.reference import Reference
    from curvimeter.models.features.store import backbone_field, read_features, write_no_features
    from curvimeter.models.heads.checkpoints import Checkpoint, FittedOn, unique_state
    from curvimeter.models.heads.fitting import FitSettings, Fitter, locate

    params, layout, joint = work.params, work.read(Splits), None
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
        write_no_features(work.path(OWN_FEATURES))
    else:
        from curvimeter.studies.uncertainty.backbone_training import train_backbone

        joint, joint_curve = train_backbone(work, model)
    features = read_features(work.path(OWN_FEATURES if joint else FEATURES), layout.splits)
    # The features may come from another machine, or from a GPU that this job cannot see.
    precision = backbone_field(features["train"], "precision")
    model["precision"] = precision or resolve_precision(model["precision"])
    if not joint:
        model["weights"] = backbone_field(features["train"], "weights") or ""
        model["tokenizer_digest"] = layout.tokenizer_digest
    reference = Reference(features["train"]["hidden"].shape[1])
    reference.fit(features["train"])

    settings = FitSettings(**params.heads.model_dump(exclude={"max_tokens"}))
    fitter = Fitter(reference, features["train"], features["validation"], settings)
    generator = np.random.default_rng(params.seed)
    baseline = fitter.fit_one("plain", generator)  # first, so that all branches get the same one
    heads, curve = fitter.fit_branch(branch.metric, layout.vocabulary, generator)
    head, validation = joint.head.cpu() if joint else heads["seeds"][0], fitter.splits[1]
    Checkpoint(
        branch.metric,
        model,
        reference,
        {"head": [head], "mlp": [baseline], **heads},
        torch.from_numpy(np.quantile(reference.distances_of(validation), np.linspace(0, 1, 1001))),
        squared_median_distance(head.metric, locate(head, reference, validation)[0]),
        unique_state(joint.backbone) if joint else {},
    ).save(work.path(CHECKPOINT))
    write_plot_rows(work.path(LOSS), _LOSS_COLUMNS, joint_curve if joint else curve)
