"""A few seeded runs of every trial. `curvimeter trials` gives the whole table."""

import re

import pytest
from scipy.stats import binom
from support import ROOT, run

from curvimeter.analyses import NAMES
from curvimeter.study.trials import trials_of

EVERY_TRIAL = {f"{name}: {trial.case}": trial for name in NAMES for trial in trials_of(name)}
SEED = 2  # the table's is 0


@pytest.mark.parametrize("name", [name for name, each in EVERY_TRIAL.items() if each.quick_runs])
def test_planted_cases_are_found_and_impostors_rejected(name):
    trial = EVERY_TRIAL[name]
    for tally in trial.tally([trial.run(SEED, number) for number in range(trial.quick_runs)]):
        # So few runs cannot show a rate. They do show a headline that is broken.
        wrong = tally.runs - tally.yes if tally.is_planted else tally.yes
        assert wrong < tally.runs, tally
        assert binom.sf(wrong - 1, tally.runs, 0.1 if tally.is_planted else 0.05) > 0.005, tally


@pytest.mark.parametrize("analysis", NAMES)
def test_every_analysis_has_trials_of_both_kinds(analysis):
    trials = trials_of(analysis)
    assert any(trial.planted for trial in trials)
    assert any(trial.impostor_of for trial in trials)


def test_the_manuals_table_has_every_trial_at_its_full_number_of_runs():
    manual = (ROOT / "docs/trials.md").read_text()
    listed = re.findall(r"^\| (.*) \| (.*) \| (yes|no) \| \d+ of (\d+).* \|$", manual, re.MULTILINE)
    declared = [
        (claim, trial.case, "yes" if claim in trial.planted else "no", str(trial.runs))
        for trial in EVERY_TRIAL.values()
        for claim in (*trial.planted, *trial.impostor_of)
    ]
    assert sorted(listed) == sorted(declared)


def test_the_command_prints_a_table():
    table = run("curvimeter", "trials", "Reliability", "--runs", 1, "--threads", 1).stdout
    assert "| Not calibrated | 1,000 that are too extreme at both ends | yes | 1 of 1 |" in table
