"""A branch of a finished study, as `load_study` gives it. Only a study trains heads."""

from curvimeter.analyses.heads.section.branches import HeadsSection
from curvimeter.toolkit.result import Result


class BranchResult(Result[HeadsSection]):
    """`table` has the calibration scores, a row for each set of text, confidence and statistic."""

    @property
    def verdict(self) -> str:
        """`flat`, `curved` or `undetermined`."""
        return self._section.first.probe.verdict
