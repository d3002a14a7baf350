"""Cut the model's text into windows: train, validation and test, shifted text, and probes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from curvimeter.analyses.heads.parameters import HeadsParams
from curvimeter.analyses.heads.records.windows import Splits
from curvimeter.errors import InputError, located
from curvimeter.pipeline.settings import TextSource
from curvimeter.text import probe_sentences, windows
from curvimeter.text.drawing import in_their_order, openings
from curvimeter.text.named_tokenizer import NamedTokenizer
from curvimeter.text.sources import Source
from curvimeter.text.tokenizing import start_tokens, token_texts, tokenizer_digest
from curvimeter.text.windows import Window
from curvimeter.toolkit.reading import Reading

PASSAGE_TOKENS = 120
Windows = Iterator[tuple[str, Window]]


class Cutter:
    """Fills in `layout` as its windows are read."""

    def __init__(
        self,
        named: NamedTokenizer,
        params: HeadsParams,
        source_of: Callable[[TextSource], Source],
    ) -> None:
        self.tokenizer, self.params, self.source_of = named.tokenizer, params, source_of
        self.test: list[Window] = []
        self.layout = Splits(
            splits={},
            revisions=dict(named.revisions),
            vocabulary=self.tokenizer.get_vocab_size(),
            tokenizer_digest=tokenizer_digest(self.tokenizer),
            start_token=next(iter(start_tokens(self.tokenizer)), None),
        )

    def everything(self) -> Windows:
        """Every window, after the name of its split."""
        params = self.params
        for split, window in self.in_distribution():
            if split == "test":
                self.test.append(window)
            yield split, window
        self.layout.passage = token_texts(self.tokenizer, self.test[0].ids[1 : PASSAGE_TOKENS + 1])
        for name, entry in params.text.other_domains.items():
            with located(f"text.other_domains.{name}"):
                yield from self.dealt(entry, {f"shifted/{name}": params.text.shifted_tokens})
        yield from self.perturbed()
        yield from self.prompt_windows()
        yield from self.sense_windows("builtin", probe_sentences.BUILTIN_SENSES, "utf-8")
        for name, file in params.word_senses.items():
            with located(f"word_senses.{name}"):
                yield from self.sense_windows(name, Path(file.path).expanduser(), file.encoding)

    @contextmanager
    def reading(self, entry: TextSource) -> Iterator[Reading]:
        """A reading of one source, which is noted in `layout` once it is done."""
        reading = Reading(self.source_of(entry), self.tokenizer)
        yield reading
        self.layout.revisions |= reading.revisions
        self.layout.sources.append(reading.source.label)
        self.layout.reading.append(reading.description)

    def dealt(self, entry: TextSource, budgets: dict[str, int]) -> Windows:
        """Whole documents dealt to splits, each of which has a budget of tokens."""
        params = self.params
        window, seed = params.model.window, params.seed
        per_document = params.text.tokens_per_document
        with self.reading(entry) as reading:
            drawn = openings(
                reading.source, sum(budgets.values()), per_document, seed, reading.notes
            )
            with reading.spelt(drawn) as documents:
                yield from windows.split_documents(
                    documents, self.tokenizer, budgets, window, per_document, seed
                )

    def published(self, entry: TextSource) -> Iterator[Window]:
        """Consecutive blocks of the joined text, as the published protocol reads it."""
        params = self.params
        window, cap = params.model.window, params.text.test_tokens
        with self.reading(entry) as reading:
            chosen = in_their_order(reading.source, self.tokenizer, cap, params.seed, reading.notes)
            with reading.spelt(chosen) as documents:
                yield from windows.published_blocks(documents, self.tokenizer, window, cap)

    def in_distribution(self) -> Windows:
        text, length = self.params.text, self.params.model.window
        budgets = {"train": text.train_tokens, "validation": text.validation_tokens}
        if not text.test:
            budgets["test"] = text.test_tokens
        with located("text.source"):
            yield from self.dealt(text.source, budgets)
        if text.test:
            with located("text.test"):
                for block in self.published(text.test):
                    yield "test", block
                if not self.test:
                    raise InputError(
                        f"it gives too few tokens for one block of {length} predictions. "
                        "Add text, raise text.test_tokens or lower model.window."
                    )

    def perturbed(self) -> Windows:
        """Test windows with typos or swapped words, each keeping its document's number."""
        params = self.params
        generator = np.random.default_rng(params.seed)
        for name, perturb in windows.PERTURBATIONS.items():
            room = params.text.shifted_tokens
            for index in generator.permutation(len(self.test)):
                changed = windows.perturbed_window(
                    self.test[index], self.tokenizer, perturb, generator
                )
                if room > 0 and len(changed.ids) > 1:
                    room -= len(changed.ids) - 1
                    yield f"shifted/{name}", changed

    def whole_sentence(self, number: int, text: str, characters: int) -> tuple[Window, int]:
        length = self.params.model.window
        return windows.sentence_window(number, text, self.tokenizer, length, characters)

    def prompt_windows(self) -> Windows:
        for number, (kind, prompt, continuation) in enumerate(probe_sentences.PROMPTS):
            window, last = self.whole_sentence(number, f"{prompt} {continuation}", len(prompt))
            self.layout.prompts.append(
                {"kind": kind, "prompt": prompt, "continuation": continuation, "position": last}
            )
            yield "prompts", window

    def sense_windows(self, name: str, path: Path, encoding: str) -> Windows:
        self.layout.senses[name] = []
        # By length, so that the model's batches hold little padding.
        sentences = sorted(probe_sentences.read_senses(path, encoding), key=lambda s: len(s.text))
        for number, sentence in enumerate(sentences):
            window, last = self.whole_sentence(number, sentence.text, sentence.word_end)
            position = last if sentence.word_start else None  # a first word has no context
            self.layout.senses[name].append(
                {"word": sentence.word, "sense": sentence.sense, "position": position}
            )
            yield f"senses/{name}", window
