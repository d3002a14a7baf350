"""From a source in `params.yaml` to a sample of its passages."""

from itertools import islice

from tokenizers import Tokenizer

from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.settings import TextSource
from curvimeter.studies.sources import Reading
from curvimeter.text.passages import MAX_CHARACTERS, sample_passages
from curvimeter.text.sources import read_documents
from curvimeter.text.windows import Window


def passages_of(
    job: Job, spec: TextSource, tokenizer: Tokenizer, count: int, window: int
) -> tuple[list[Window], Reading]:
    reading = Reading(job, spec, tokenizer)
    source = reading.source
    limit = float("inf") if source.is_drawn else MAX_CHARACTERS
    with reading.spelt(read_documents(source, reading.notes)) as documents:
        # The built-in corpora are slow to read, and their packages take turns from the start.
        first = islice(documents, 2 * count if source.builtin else None)
        passages = sample_passages(first, tokenizer, count, window, job.params.seed, limit)
    return passages, reading
