from curvimeter.analyses.vectors.parameters import VECTORS, Work
from curvimeter.analyses.vectors.records import Explained, MeasuredVectors
from curvimeter.pipeline.stage import Stage


@Stage(each=[VECTORS], reads=[MeasuredVectors], writes=[Explained])
def vector_explanation(work: Work) -> None:
    """The same record, with its verdict in words."""
    from curvimeter.analyses.vectors.section.words import explained

    work.write(explained(work.read(MeasuredVectors)))
