"""The Python function for the curvature of a model's own predictions."""

from collections.abc import Collection
from functools import partial
from typing import Literal, Unpack

import pandas as pd

from curvimeter.analyses.uncertainty.measure.passage import quoted_passage
from curvimeter.analyses.uncertainty.measure.verdict import verdict_on
from curvimeter.analyses.uncertainty.parameters import Softmax, UncertaintyParams
from curvimeter.analyses.uncertainty.records.passage import SoftmaxPassage
from curvimeter.analyses.uncertainty.records.states import CONTEXTS, NULLS, TABLES
from curvimeter.analyses.uncertainty.records.tables import write_states
from curvimeter.analyses.uncertainty.section.softmax import SoftmaxSection
from curvimeter.errors import InputError, Wording, worded
from curvimeter.text.sources import Source
from curvimeter.threads import thread_count
from curvimeter.toolkit import arguments
from curvimeter.toolkit.arguments import ModelLike, Precision, TextOptions, Texts, TokenizerLike
from curvimeter.toolkit.one_shot import ENTRY
from curvimeter.toolkit.result import Origin, Result, Writer, record_files

Null = Literal["dealt", "gaussian", "untrained"]


class UncertaintyGeometry(Result[SoftmaxSection]):
    """`table` has a row for each state, as `states.parquet` has."""

    @property
    def medians(self) -> pd.DataFrame:
        """The `median` over states, with its 95% interval from `low` to `high`.

        Rows are by direction, `sectional` or `along_text`, and then by what the median is of: the
        `model`, a null, the model on that null's states (`model_beside_dealt`), or the difference
        of the last two (`model_minus_dealt`).
        """
        return self._section.medians()


def uncertainty_geometry(
    model: ModelLike,
    texts: Texts,
    *,
    tokenizer: "TokenizerLike | None" = None,
    states: int = 160,
    null_states: int = 48,
    nulls: Collection[Null] = ("dealt", "gaussian", "untrained"),
    claims: bool = True,
    other: Texts | None = None,
    window: int = 128,
    precision: Precision = "auto",
    public: bool = False,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[TextOptions],
) -> UncertaintyGeometry:
    """Are a causal model's own predictions flat or curved? As `curvimeter uncertainty`.

    `model` is a hub name, a folder, or a loaded model of transformers or PEFT with its `tokenizer`.
    A loaded model runs where it is, and is left exactly as it was. `texts` is a list or Series of
    documents, or a path. The Fisher metric's sectional curvature is measured at `states`
    predictions, and `null_states` of them are paired with each of the `nulls`, at equal entropy.

    With `claims`, it also tests whether curvature detects errors, ambiguous words, and text of an
    `other` domain, which is Python code by default, and measures curvature among the leading
    directions if `nulls` has `dealt`.

    The same texts, tokenizer, `states`, `window` and `seed` give the same states whatever the
    weights. So to follow training cheaply, call it with `nulls=["dealt"]` and `claims=False`.
    """
    from curvimeter.analyses.uncertainty.measure.states import Plan, measure_states
    from curvimeter.toolkit.models import using_model

    if isinstance(nulls, str) or not set(nulls) <= set(NULLS):
        raise InputError(f"nulls is {nulls!r:.60}. Give a list of any of {', '.join(NULLS)}.")
    if other is not None and not claims:
        raise InputError("other is measured only for the claims. Leave it out, or set claims=True.")
    with worded(Wording()):
        sizes = {"states": states, "window": window}
        if null_states != 0:  # which turns the nulls off
            sizes["null_states"] = null_states
        params = arguments.checked(
            UncertaintyParams, softmax={ENTRY: sizes}, model={"precision": precision}, seed=seed
        )
        entry: Softmax = params.softmax[ENTRY]
        given = (
            {arguments.IN_MEMORY: texts}
            if other is None
            else {arguments.IN_MEMORY: texts, "other": other}
        )
        text, *others = arguments.text_sources(given, reading).values()
        plan = Plan(
            text=text,
            other_domains={"other": others[0]} if others else {"code": Source(builtin="pycode")},
            states=entry.states,
            null_states=entry.null_states,
            window=entry.window,
            seed=params.seed,
            nulls=nulls if null_states else (),
            claims=claims,
        )
        threads = thread_count(threads)
        with using_model(model, tokenizer, precision) as measured:
            tables, run = measure_states(measured, plan, threads)
    resamples = params.evaluation.resamples
    verdict = verdict_on(tables.states, tables.others if claims else None, resamples, params.seed)
    passage = quoted_passage(tables.contexts) if public else SoftmaxPassage()
    files: dict[str, Writer] = {
        file.filename: partial(write_states, table)
        for file, table in zip(TABLES, tables, strict=True)
    }
    origin = Origin(
        made_by=arguments.call_text(
            "uncertainty_geometry",
            states=states,
            null_states=null_states,
            nulls=list(nulls),
            claims=claims,
            window=window,
            seed=seed,
            **reading,
        ),
        seed=params.seed,
        files=files | record_files(run, verdict, passage),
        revisions=run.revisions,
        private_text=[] if public else [source.label for source in (text, *others)],
        private_files=[] if public else [CONTEXTS.filename],
    )
    section = SoftmaxSection(ENTRY, run, verdict.as_stored(), tables.states, passage.as_stored())
    return UncertaintyGeometry(section, origin)
