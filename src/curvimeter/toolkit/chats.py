"""Refuse chats for a model that has no template, before any job starts."""

from functools import reduce
from typing import Any, cast

from curvimeter.pipeline.jobs import Job, child
from curvimeter.toolkit.parameters import ModelParams, text_to_measure


def check_template(job: Job) -> None:
    """For a job whose entry has a `model` and a `text`. Only a local text is looked at."""
    params = cast(ModelParams, job.params)
    entry: Any = reduce(child, str(job.place).split("."), params)
    text = text_to_measure(params, entry.text)
    if not text.is_local:
        return
    from curvimeter.text.sources import opens_with_a_chat
    from curvimeter.toolkit.sources import source_of

    if opens_with_a_chat(source_of(job, text)):
        from curvimeter.models.backbones.chat_template import template_of

        reference = job.model(entry.model or params.model.name)
        template_of(reference, reference.label)
