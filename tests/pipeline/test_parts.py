import json
import re

import pytest
from support import ROOT

from curvimeter.commands.layout import params_text
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.pipeline.snakemake_adapter import Study
from curvimeter.study.parameters import load_params

RESULT = "results/corpora/pydocs/curvature_results.json"


def of_the_corpus(study):
    return {name: own for name, own in study.digests().items() if "pydocs" in name}


def units(study, stage):
    return sorted((study.folder / "results/.parts" / stage).rglob("*.json"))


@pytest.mark.long
def test_one_shard_and_eight_give_the_same_bytes(finished, fresh):
    fresh.set(shards=8)
    planned = fresh.snakemake(RESULT, "--dry-run").stdout
    assert len(re.findall(r"rule (tokens|pmi|graph|rewired|shuffled)_part:", planned)) == 40
    fresh.update("@pydocs")
    ours = {name: own for name, own in of_the_corpus(fresh).items() if "receipts" not in name}
    assert len(ours) > 15
    assert ours.items() <= of_the_corpus(finished).items()


@pytest.mark.long
def test_snakemake_runs_shards_as_jobs_with_the_same_bytes(finished, fresh):
    fresh.set(shards=8)
    log = fresh.snakemake("results/corpora/pydocs/graph.npz", cores=4).stderr
    assert len(re.findall(r"rule (tokens|pmi|graph)_part:", log)) == 24
    fresh.set(shards=2)
    log = fresh.snakemake(RESULT, cores=3).stderr
    assert len(re.findall(r"rule (rewired|shuffled|within_documents|embeddings)_part:", log)) == 8
    ours = of_the_corpus(fresh)
    assert len(ours) > 30
    assert ours.items() <= of_the_corpus(finished).items()
    assert not list(fresh.folder.glob("results/.parts/[tp]*/pydocs/*/*"))


def test_more_replicates_compute_only_the_new_ones_and_a_forced_run_all(study):
    def marked():
        return study.read("corpora/pydocs/null_rewired.json")["null"]["mean"].count(7.0)

    def mark():
        for path in units(study, "rewired"):
            path.write_text(json.dumps(json.loads(path.read_text()) | {"mean": 7.0}))

    mark()
    study.set(controls__replicates=45)
    study.run_jobs("rewired@pydocs")
    assert (marked(), len(units(study, "rewired"))) == (39, 45)
    study.run_jobs("rewired@pydocs")
    assert marked() == 0


def test_a_job_goes_on_from_the_units_that_a_killed_run_left(study):
    study.set(seed=5)
    study.stage("rewired", "pydocs", "--part=2-of-3")
    left = [path for path in units(study, "rewired") if path.parent.suffix != ".done"]
    assert len(left) == 13
    left[0].write_text(json.dumps(json.loads(left[0].read_text()) | {"mean": 7.0}))
    study.run_jobs("rewired@pydocs")
    assert study.read("corpora/pydocs/null_rewired.json")["null"]["mean"].count(7.0) == 1


def test_resources_follow_the_input_and_only_memory_grows_on_a_retry(tmp_path):
    (tmp_path / "params.yaml").write_text(params_text("tinystories"))
    small, large = (all_jobs(load_params(own / "params.yaml")) for own in (ROOT, tmp_path))
    assert small["shuffled@pydocs"].needs.parts == 1
    assert large["shuffled@tinystories"].needs.parts == 50
    study = Study(small | large, False)
    memory, time = study.memory("shuffled"), study.needs("shuffled", "runtime")
    first = memory({"corpus": "tinystories"}, 1)
    assert 2 * memory({"corpus": "pydocs"}, 1) < first == memory({"corpus": "tinystories"}, 2) / 2
    assert 2 * time({"corpus": "pydocs"}) < time({"corpus": "tinystories"})
