"""What a reader made of a file. It is said on standard error, and kept for the report."""

import logging
from collections import Counter

log = logging.getLogger("curvimeter")


class Notes:
    def __init__(self, subject: object) -> None:
        self.subject = subject
        self.summary = ""
        self.form = ""  # words for the summary, from the part that knows how the file was read
        self._silent = False
        self._counts: Counter[str] = Counter()
        self._first: dict[str, object] = {}
        self._lines_passed: set[int] = set()

    def count(self, what: str, first: object = None, times: int = 1) -> None:
        """Tally something merged or passed over. `first` is an example."""
        if times:
            self._counts[what] += times
            self._first.setdefault(what, first)

    def pass_over(self, what: str, line: int) -> None:
        """Tally a skipped line once, however often it is read. Line 0 stands for a column."""
        if line not in self._lines_passed:
            self._lines_passed.add(line)
            self.count(f"{what} passed over", f"line {line}" if line else None)

    def again(self) -> "Notes":
        """Fresh notes that log nothing, for a second reading of the same file."""
        notes = Notes(self.subject)
        notes._silent = True
        return notes

    def next_file(self) -> None:
        self._lines_passed.clear()

    def tallies(self, examples: bool = True) -> list[str]:
        def example(what: str, times: int) -> str:
            if not (examples and self._first[what]):
                return ""
            return f" (first: {self._first[what]})" if times > 1 else f" ({self._first[what]})"

        return [f"{what}: {times:,}{example(what, times)}" for what, times in self._counts.items()]

    @property
    def for_the_page(self) -> list[str]:
        """The summary and the tallies, without the examples, which may name a private file."""
        return [self.summary, *self.tallies(examples=False)]

    def say(self, summary: str = "") -> None:
        self.summary = summary
        if self._silent:
            return
        if summary:
            log.info("%s: %s", self.subject, summary)
        for tally in self.tallies():
            log.warning("%s: %s", self.subject, tally)


def say_on_standard_error() -> None:
    """Show every note, as commands do. Otherwise only warnings show, unless logging is set up."""
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
