from pathlib import Path

from curvimeter.toolkit import options


def coin(file: Path, out: options.Folder, seed: options.Seed = 0) -> None:
    """Whether a coin is fair, from a file of its flips."""
    from curvimeter.analyses.coin.declaration import TOPIC
    from curvimeter.analyses.coin.parameters import CoinParams

    from curvimeter.toolkit.one_shot import ENTRY, OneShot

    OneShot(TOPIC, CoinParams, {"coins": {ENTRY: str(file)}, "seed": seed}, out).run_and_print()
