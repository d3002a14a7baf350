"""From a source in `params.yaml` to one that can be read."""

from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.settings import TextSource
from curvimeter.text.sources import Source


def source_of(job: Job, entry: TextSource) -> Source:
    """A hub data set comes at the revision that the job's study has taken."""
    revision = job.dataset_revision(entry.dataset) if entry.dataset else None
    return Source(**entry.model_dump(exclude={"max_tokens", "tokenizer"}), revision=revision)
