"""Run one model over its texts, and tabulate the curvature of its predictions and of the nulls."""

import numpy as np
import pandas as pd
import torch

from curvimeter.errors import located
from curvimeter.geometry.riemann.softmax.family import Family
from curvimeter.models.backbones.backbone import Backbone
from curvimeter.models.backbones.devices import best_device, resolve_precision
from curvimeter.pipeline.settings import TextSource
from curvimeter.studies.parameters import Work
from curvimeter.studies.passages import passages_of
from curvimeter.studies.uncertainty.softmax import measuring
from curvimeter.studies.uncertainty.softmax.readings import Readings
from curvimeter.studies.uncertainty.stages.softmax_states import DIRECTIONS, NULLS, SoftmaxRun
from curvimeter.text.passages import independent_units
from curvimeter.text.tokenizing import load_tokenizer, token_texts
from curvimeter.text.windows import Window

STATES_A_PASSAGE, COLOURED_TOKENS = 4, 60


class SoftmaxStates:
    """Fills in `run` as it goes."""

    def __init__(self, work: Work) -> None:
        self.work, self.own = work, work.params.softmax[work.key]
        self.model = work.job.model(self.own.model or work.params.model.name)
        self.tokenizer = load_tokenizer(self.model.file("tokenizer.json"))
        self.stream = np.random.default_rng(work.params.seed)
        self.run = SoftmaxRun(
            model=self.model.label,
            precision=resolve_precision(work.params.model.precision),
            revisions=self.model.resolved(),
            sources=[],
        )

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The text's states with their nulls, and the other states, which `set` tells apart."""
        backbone = Backbone.pretrained(self.model, self.run.precision).to(best_device())
        family, scale = self.family(backbone)
        sets = self.readings(min(self.own.window, backbone.context or self.own.window))
        hidden = {name: readings.hidden(backbone) * scale for name, readings in sets.items()}
        del backbone
        seed, tables = self.work.params.seed, {}
        for name, readings in sets.items():
            table = readings.described(self.tokenizer)
            table = table.join(measuring.measure(family, hidden[name], seed, name))
            predicted = table.pop("predicted_id")
            table.insert(5, "predicted", token_texts(self.tokenizer, predicted))
            table.insert(6, "correct", predicted == table.pop("next_id"))
            tables[name] = table

        states = tables.pop("text")
        chosen = np.sort(self.stream.permutation(len(states))[: self.own.null_states])
        own, nulls = hidden["text"][chosen], {}
        dealt = measuring.dealt(family, own, self.stream)
        nulls["dealt"] = measuring.curvature(family, dealt, own, seed, "dealt")
        probabilities = family.probabilities(own[:, -1]).astype(np.float32)
        family = family.gaussian(self.stream)
        nulls["gaussian"] = measuring.curvature(
            family, lambda some: probabilities[some].astype(float), own, seed, "gaussian"
        )
        del family, dealt
        nulls["untrained"] = self.untrained(sets["text"].only(chosen), states.entropy[chosen])
        for null in NULLS:
            for column in DIRECTIONS:
                states.loc[chosen, f"{null}_{column}"] = nulls[null][column].to_numpy()
        return states, pd.concat(tables, names=["set"]).reset_index(0)

    def family(self, backbone: Backbone) -> tuple[Family, float]:
        weight, bias, scale = backbone.affine_output()
        return Family.of(weight, bias, self.work.threads, str(backbone.device)), scale

    def untrained(self, readings: Readings, entropy: pd.Series) -> pd.DataFrame:
        seed = self.work.params.seed
        with torch.random.fork_rng([]):
            backbone = Backbone.initialised(self.model, self.run.precision, seed).to(best_device())
        (family, scale), hidden = self.family(backbone), readings.hidden(backbone)
        probabilities = measuring.sharpened(family, hidden * scale, entropy.to_numpy())
        return measuring.curvature(family, probabilities, hidden, seed, "untrained")

    def readings(self, window: int) -> dict[str, Readings]:
        count, params = self.own.states, self.work.params
        text = self.passages(self.own.text or params.text.test or params.text.source, count, window)
        self.run.units = independent_units(text)[1]
        sets = {"text": Readings.sampled(text, count, self.stream)}
        sets["passage"] = Readings.consecutive(text, min(count // 4, COLOURED_TOKENS))
        for name, source in params.text.other_domains.items():
            with located(f"text.other_domains.{name}"):
                other = self.passages(source, count // 2, window)
            sets[f"domain/{name}"] = Readings.sampled(other, count // 2, self.stream)
        pairs = Readings.ambiguous_and_plain(self.tokenizer, count // 4, window)
        return sets | (
            dict(zip(("ambiguous", "plain"), pairs, strict=True)) if pairs[0].passages else {}
        )

    def passages(self, spec: TextSource, states: int, window: int) -> list[Window]:
        count = -(-states // STATES_A_PASSAGE)
        found, reading = passages_of(self.work.job, spec, self.tokenizer, count, window)
        self.run.revisions |= reading.revisions
        self.run.sources.append(reading.source.label)
        self.run.reading.append(reading.said)
        return found
