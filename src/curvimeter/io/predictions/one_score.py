"""Predictions with one score each: the confidence in the prediction, or the chance of one class.

The two give different calibration errors, and files call both `probability`.
"""

import numpy as np

from curvimeter.errors import InputError, setting
from curvimeter.io.predictions.names import class_name
from curvimeter.io.predictions.roles import Forecast, Roles
from curvimeter.io.scales import SCALE_WORDS, as_chances

PREDICTED = "predicted"  # as the positive class: whichever was predicted
_CLASS_CURE = f"set {setting('positive')} to the class whose chance it is"
_PREDICTED_CURE = f"set {setting('positive')} to {PREDICTED}"


def by_score(roles: Roles, score: int, label: int | None, correct: int | None) -> Forecast:
    return _OneScore(roles, score, label, correct).forecast()


class _OneScore:
    def __init__(self, roles: Roles, score: int, label: int | None, correct: int | None) -> None:
        self.roles = roles
        self.subject = roles.where(score)
        values = roles.numbers([score])
        if values.shape[1] > 1:
            raise InputError(
                f"{self.subject} holds lists. Set {setting('label')} to their classes."
            )
        self.chances, scale = as_chances(values[:, 0], roles.said_of(score))
        self.says_confidence = "conf" in roles.table.name_of(score).lower()
        guess = roles.place("prediction")
        if guess is None and label is not None:
            # Beside `true_label`, a pipeline's `label` is what it predicted.
            guess = next((places[0] for places in roles.candidates("label")), None)
        places = {"score": score, "label": label, "guess": guess, "correct": correct}
        self.names = {
            key: roles.table.name_of(place) for key, place in places.items() if place is not None
        }
        if scale != "probability":
            self.names["score"] += f" ({SCALE_WORDS[scale]})"
        self.labels = None if label is None else roles.classes(label)
        self.guesses = None if guess is None else roles.classes(guess)
        self.right = None if correct is None else self._outcomes(correct)
        if "outcome" in self.names.get("correct", "").lower() and not roles.file.correct:
            self._take_outcomes_for_labels()
        self._complete()

    def forecast(self) -> Forecast:
        names = self.names
        positive = self._positive_class()
        if positive is not None and self.labels is not None:
            truth = names.get("label") or names["correct"]
            read_as = f"{names['score']}, the chance that the class is {positive}, with {truth}"
            return Forecast(
                self.chances, np.equal(self.labels, positive), read_as, self.labels, positive
            )
        if self.right is not None:
            read_as = f"{names['score']}, with outcomes in {names['correct']}"
            return Forecast(self.chances, self.right, read_as, self.labels)
        assert self.guesses is not None and self.labels is not None
        read_as = f"{names['score']}, the confidence in {names['guess']}, against {names['label']}"
        right = self.roles.agreement(self.guesses, self.labels)
        return Forecast(self.chances, right, read_as, self.labels)

    def _outcomes(self, place: int) -> np.ndarray:
        outcomes = self.roles.classes(place)
        odd = ~np.isin(outcomes, ("0", "1"))
        if odd.any():
            raise InputError(
                f'{self.roles.where(place)} has "{outcomes[odd][0][:30]}" for prediction '
                f"{odd.argmax() + 1:,}. Give 0 or 1, or if it is the class, set {setting('label')}."
            )
        return np.asarray(outcomes == "1")

    def _take_outcomes_for_labels(self) -> None:
        """An `outcome` that follows the prediction is what happened, not whether it was right."""
        if self.labels is None and self.guesses is not None and {*self.guesses} == {"0", "1"}:
            assert self.right is not None
            ones = self.guesses == "1"
            if self.right[~ones].mean() < 0.5 < self.right[ones].mean():
                self.labels = np.where(self.right, "1", "0")
                self.right = None
                self.names["label"] = self.names["correct"]

    def _complete(self) -> None:
        """List the classes. With two, work out missing labels or predictions from the outcomes."""
        known = [column for column in (self.labels, self.guesses) if column is not None]
        classes: set[str] = set()
        for column in known:
            classes.update(np.unique(column).tolist())
        if classes in ({"0"}, {"1"}):
            classes = {"0", "1"}
        self.classes = sorted(classes)
        if len(self.classes) == 2 and len(known) == 1 and self.right is not None:
            given = known[0]
            first, second = self.classes
            opposite = np.where(given == first, second, first)
            implied = np.where(self.right, given, opposite)
            if self.labels is None:
                self.labels = implied
            else:
                self.guesses = implied

    def _positive_class(self) -> str | None:
        """The class whose chance the scores are, or None if they are confidences."""
        judged = self.guesses is not None or self.right is not None
        stated = class_name(self.roles.file.positive) if self.roles.file.positive else None
        if stated:
            if stated in self.classes and self.labels is not None:
                return stated
            if stated == PREDICTED and judged:
                return None
            raise InputError(
                f'{self.roles.file.path} has no label "{stated}" '
                f"(found: {', '.join(self.classes[:6]) or 'none'}). Correct {setting('positive')}."
            )
        if not judged:
            return self._by_labels()
        if len(self.classes) == 2:
            return self._by_guesses()
        low = self.chances < 0.25
        unconfirmed = not (self.classes or self.says_confidence) and low.sum() >= 20
        if unconfirmed and self.right is not None and self.right[low].mean() > 0.75:
            raise InputError(
                f"{self.subject} is low where predictions are right, as the chance of one class "
                f"would be. Add the labels, or if it is the confidence, {_PREDICTED_CURE}."
            )
        return None

    def _by_guesses(self) -> str | None:
        """Of two classes, the one that high scores predict, or None if they are confidences."""
        chances = self.chances
        if (chances >= 0.5).all():  # as the chance of the likelier class always is
            return None
        for name in self.classes:
            where_guessed = chances[self.guesses == name]
            elsewhere = chances[self.guesses != name]
            # Is this class predicted exactly where the score passes ½, or a threshold of its own?
            at_half = where_guessed.min(initial=1) >= 0.5 >= elsewhere.max(initial=0)
            apart = (
                min(len(where_guessed), len(elsewhere)) >= 5
                and where_guessed.min() >= elsewhere.max()
            )
            if at_half or apart:
                return name
        follows = ((chances > 0.5) == (self.guesses == self.classes[1])).mean()
        if self.says_confidence and (0.1 < follows < 0.9 or len(chances) < 20):
            return None
        raise InputError(
            f"{self.subject} may be the confidence in each prediction, or the chance of one class: "
            "it is sometimes below ½, but does not decide the prediction. For the first, "
            f"{_PREDICTED_CURE}; for the second, {_CLASS_CURE}."
        )

    def _by_labels(self) -> str:
        """With no prediction, the score is the chance of the class in which it is higher."""
        chances, classes = self.chances, self.classes
        guess = self._unnamed_guess()
        cure = f"Set {setting('prediction')} to its column"
        if guess:
            cure += f", perhaps {guess}"
        if len(classes) != 2:
            listed = ", ".join(repr(str(name)[:20]) for name in classes[:4])
            raise InputError(
                f"{self.subject} is one score for {len(classes):,} classes ({listed}"
                f"{'...' if len(classes) > 4 else ''}), and no column is known to hold the "
                f"prediction. {cure}."
            )
        assert self.labels is not None
        rise = _rise(chances, np.equal(self.labels, classes[1]))
        unrelated = len(chances) >= 50 and 0 < abs(rise) < 2
        if (chances >= 0.5).all() and (guess or unrelated):
            raise InputError(
                f"{self.subject} is never below ½, like the confidence in a prediction, and no "
                f"column is known to hold that. {cure}, or {_CLASS_CURE}."
            )
        if classes in (["0", "1"], ["-1", "1"]):
            if rise > -3:
                return "1"
        elif abs(rise) > 3:
            return classes[1] if rise > 0 else classes[0]
        first, second = (name[:20] for name in classes)
        raise InputError(
            f"{self.subject} may be the chance of {first} or of {second}: {_CLASS_CURE}."
        )

    def _unnamed_guess(self) -> str | None:
        """A column with no role that mostly agrees with the labels."""
        table = self.roles.table
        label = self.roles.places["label"]
        labels = list(map(class_name, table.sampled_columns[label]))
        for place, cells in table.sampled_columns.items():
            agrees = np.mean(np.equal(list(map(class_name, cells)), labels))
            if place not in self.roles.places.values() and agrees > 0.55:
                return table.name_of(place)
        return None


def _rise(chances: np.ndarray, is_second: np.ndarray) -> float:
    """How much higher the scores are in the second class, in standard errors."""
    if chances.std() < 1e-9 or not is_second.std():
        return 0
    return float(np.corrcoef(chances, is_second)[0, 1] * len(chances) ** 0.5)
