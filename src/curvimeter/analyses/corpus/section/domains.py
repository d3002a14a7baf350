"""What is said of a corpus's domains."""

from curvimeter.analyses.corpus.records.domains import ByDomain
from curvimeter.analyses.corpus.section import family


def of_the_domains(by_domain: ByDomain) -> str:
    size = f"{by_domain.tokens:,} tokens each"
    if not by_domain.corpora or not (tests := family.count_of_tests(by_domain)):
        return (
            f"Whether its domains differ cannot be tested: at {size}, their graphs are too small."
        )
    means = {domain["name"]: domain["observed"]["mean"] for domain in by_domain.corpora}
    lowest, highest = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
    which = f"its {len(means)} domains"
    if len(means) < by_domain.domains:
        which = f"the {len(means)} largest of its {by_domain.domains} domains"
    differing = family.differing(by_domain)
    in_the_mean = sum(row["statistic"] == "mean" for row in differing)
    finding = f"They are told apart in none of {tests} comparisons."
    if differing:
        finding = (
            f"They differ in {len(differing)} of {tests} comparisons, {in_the_mean} of them in "
            "the mean."
        )
    return (
        f"Among {which}, at {size}, mean curvature runs from {means[lowest]:+.3f} ({lowest}) to "
        f"{means[highest]:+.3f} ({highest}). {finding}"
    )
