"""The same bytes from either tool, from a remote, and after any mishap. Run by `make checks`."""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import time

import pytest
from ruamel.yaml import YAML
from support import IDENTITY, Study, run

pytestmark = pytest.mark.long


def test_either_tool_and_any_core_count_give_the_same_bytes(finished, laid_out, tmp_path):
    by_dvc, on_one_core = laid_out.copy(tmp_path / "dvc"), laid_out.copy(tmp_path / "one")
    by_dvc.run("dvc", "repro")
    on_one_core.snakemake("all", cores=1)
    assert by_dvc.digests() == on_one_core.digests() == finished.digests()
    assert by_dvc.rerun("snakemake") == set()
    locks = [YAML(typ="safe").load(each.folder / "dvc.lock") for each in (by_dvc, on_one_core)]
    assert locks[0] == locks[1]


@pytest.fixture(params=["folder", "s3"])
def remote(request, tmp_path):
    """The remote's address, and the environment that reaches it."""
    if request.param == "folder":
        yield str(tmp_path / "remote"), {}
        return
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
    environment = {name.upper(): value for name, value in keys.items()}
    environment |= {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_DEFAULT_REGION": "us-east-1",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys).create_bucket(Bucket="study")
    yield "s3://study/results", environment
    server.stop()


def test_a_pull_replaces_the_run_and_later_changes_rerun_only_their_stages(study, remote, tmp_path):
    address, study.environment = remote
    senses = "word,sense,text\n" + "".join(f"bat,{n % 2},Number {n} is a bat\n" for n in range(6))
    (study.folder / "data").mkdir()
    (study.folder / "data/senses.csv").write_text(senses)
    study.run("dvc", "add", "data/senses.csv")
    own = {"path": "data/senses.csv", "public": True}
    study.set(word_senses={"own": own}, branches={"main": {}})
    for removed in "full_mahalanobis", "real_geodesic", "fisher_rao":
        for receipt in (study.folder / "results/receipts").glob(f"*/{removed}.json"):
            receipt.unlink()
    study.snakemake("all")
    study.run("dvc", "remote", "add", "--default", "public", address)
    study.run("dvc", "push")
    study.commit()

    run("git", "clone", "--quiet", study.folder, tmp_path / "clone")
    clone = Study(tmp_path / "clone")
    clone.environment = study.environment
    package = clone.with_own_code(tmp_path / "code")
    clone.run("dvc", "pull")
    assert clone.rerun("snakemake") == clone.rerun("dvc") == set()
    clone.run("curvimeter", "verify")

    def append(path, text):
        path.write_text(path.read_text() + text)

    model_chain = {"windows", "features", "train@main", "eval@main", "probe@main", "compare"}
    model_chain.add("passage@main")
    changes = [
        (lambda: clone.set(probes__permutations=199), {"probe@main"}),
        (lambda: append(clone.folder / "data/senses.csv", "bat,1,One more bat\n"), model_chain),
        (
            lambda: append(package / "analyses/heads/measure/senses.py", "PAIRS_AT_ONCE = 7\n"),
            {"probe@main"},
        ),
    ]
    for change, dependants in changes:
        change()
        assert clone.rerun("snakemake", dry=True) == dependants | {"report"}
        # DVC stops early where a rerun gives the same bytes, as the predictions do here.
        assert (
            dependants - {"compare", "passage@main"}
            <= clone.rerun("dvc")
            <= dependants | {"report"}
        )
        assert clone.rerun("snakemake") == set()
        clone.run("curvimeter", "verify")


def test_experiments_diffs_and_plots(study):
    study.commit()
    study.run(
        "dvc",
        "exp",
        "run",
        "-S",
        "communities.resolution=1",
        "-S",
        "training.learning_rate=1e-5",
        **IDENTITY,
    )
    changed = json.loads(study.run("dvc", "params", "diff", "--json").stdout)["params.yaml"]
    assert changed["communities.resolution"]["new"] == 1
    moved = json.loads(study.run("dvc", "metrics", "diff", "--json").stdout)["results/metrics.json"]
    assert moved["corpora.pydocs.communities"]["diff"] < 0
    assert "branches.main.brier" in study.run("dvc", "metrics", "show").stdout
    study.run("dvc", "plots", "diff")
    page = (study.folder / "dvc_plots/index.html").read_text()
    assert "real_geodesic/loss.csv" in page
    assert "fisher_rao/reliability.csv" in page
    assert study.rerun("snakemake") == set()


def kill_during_a_job(study, command):
    """SIGKILL the tool and its jobs once one of them is at work."""
    shutil.rmtree(study.folder / "results/.partial", ignore_errors=True)
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, cwd=study.folder, start_new_session=True, **quiet) as tool:
        while tool.poll() is None and not list(study.folder.glob("results/.partial/**/tmp*")):
            time.sleep(0.01)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(tool.pid, signal.SIGKILL)
    assert tool.returncode == -signal.SIGKILL
    study.snakemake("--unlock")


def test_any_sequence_of_mishaps_ends_in_the_bytes_of_a_clean_run(laid_out, tmp_path):
    generator, study = random.Random(0), laid_out.copy(tmp_path / "battered")
    study.set(branches={"real_geodesic": {}})
    study.snakemake("all")
    settings = {
        "communities__resolution": [1.0, 2.0],
        "graph__min_count": [4, 6],
        "heads__steps": [30, 40],
        "probes__tokens": [100, 150],
    }
    commands = [("snakemake", "-j8", "all"), ("dvc", "repro")]

    def any_result():
        return study.folder / "results" / generator.choice(sorted(study.digests()))

    def edit():
        key = generator.choice(list(settings))
        study.set(**{key: generator.choice(settings[key])})

    def shuffle_times():
        for name in sorted(study.digests()):
            os.utime(study.folder / "results" / name, (generator.randrange(2 * 10**9),) * 2)

    def kill():
        study.set(sensitivity__min_count=[generator.randrange(3, 10**6)])  # so that a job must run
        kill_during_a_job(study, generator.choice(commands))

    mishaps = [
        edit,
        shuffle_times,
        kill,
        lambda: any_result().unlink(),
        lambda: os.truncate(any_result(), 3),
    ]
    for round_ in range(6):
        for mishap in generator.sample(mishaps, 3 if round_ > 1 else 5):
            mishap()
        study.run(*commands[round_ % 2])
        study.run("curvimeter", "verify")
    clean = laid_out.copy(tmp_path / "clean")
    shutil.copyfile(study.folder / "params.yaml", clean.folder / "params.yaml")
    clean.snakemake("all")
    assert study.digests() == clean.digests()
