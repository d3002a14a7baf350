"""A study is published, served on loopback, pulled and checked. Damaged copies are refused."""

import hashlib
import io
import json
import re
import shutil
import tarfile
import zipfile
from contextlib import chdir

import pytest
from serving import served
from support import ROOT, Study, run, run_here

from curvimeter import limits
from curvimeter.commands.publishing.checking import check_against
from curvimeter.errors import InputError
from curvimeter.pipeline import receipts

LARGE = {
    "corpora/pydocs/tokens.parquet",
    "corpora/pydocs/pmi.npz",
    "model/windows.npy",
    "model/features.npy",
    *(
        f"branches/{name}/features.npy"
        for name in ("main", "full_mahalanobis", "real_geodesic", "fisher_rao")
    ),
}
VICTIM = "results/branches/main/checkpoint.safetensors"


@pytest.fixture(scope="module")
def site(finished, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    author = finished.copy(folder / "author")
    run_here("publish", folder / "a site", cwd=author.folder)
    return folder / "a site"


@pytest.fixture
def copy(site, tmp_path):
    return shutil.copytree(site, tmp_path / "site")


def pulled(source, folder, *flags):
    run_here("pull", source, folder, *flags)
    return Study(folder)


def index_of(site):
    return json.loads((site / "publication.json").read_text())


def stored(site, path):
    md5 = index_of(site)["files"][path]["md5"]
    return site / "store/files/md5" / md5[:2] / md5[2:]


def put(site, path, content):
    """Add or replace a file, with the right hashes, as a dishonest publisher would."""
    index = index_of(site)
    hashes = {kind: hashlib.new(kind, content).hexdigest() for kind in ("md5", "sha256")}
    index["files"][path] = {**hashes, "size": len(content)}
    (site / "publication.json").write_text(json.dumps(index))
    file = site / path if path in ("params.yaml", "dvc.lock") else stored(site, path)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content)


def refused(source, tmp_path):
    before = set(tmp_path.rglob("*"))
    with pytest.raises(InputError) as refusal:
        run_here("pull", source, tmp_path / "new" / "study")
    assert set(tmp_path.rglob("*")) == before
    return str(refusal.value)


def stages_run(study, *flags):
    return re.findall("Running stage '(.*)'", study.run("dvc", "repro", *flags).stdout)


def test_a_whole_pull_gives_the_same_files_and_leaves_both_tools_idle(finished, site, tmp_path):
    assert (site / "index.html").read_bytes() == (
        finished.folder / "results/report.html"
    ).read_bytes()
    with served(site.parent) as host:
        reader = pulled(f"{host.url}/a%20site/index.html", tmp_path / "reader")
    assert reader.digests() == finished.digests()
    assert "Nothing to be done" in reader.snakemake("all").stderr
    assert stages_run(reader) == ["fingerprints", "headlines"]
    with chdir(reader.folder):
        lines, agrees = check_against(str(site))
    assert agrees
    assert lines[0].startswith("Nothing was computed here")


@pytest.mark.long
def test_a_light_pull_is_idle_and_a_change_fetches_only_what_it_reads(finished, site, tmp_path):
    with served(site) as host:
        reader = pulled(host.url, tmp_path / "reader", "--light")
        assert finished.digests().keys() - reader.digests().keys() == LARGE
        assert reader.digests().items() <= finished.digests().items()
        assert "Nothing to be done" in reader.snakemake("all").stderr
        assert stages_run(reader, "--allow-missing") == ["fingerprints", "headlines"]
        reader.set(softmax={}, probes__permutations=199, branches={"main": {}})
        done = reader.snakemake("probe_main", "--printshellcmds")
    assert re.findall(r"curvimeter\.stages (.*) 2>&1", done.stderr) == ["probe main"]
    assert LARGE & reader.digests().keys() == {"model/features.npy", "branches/main/features.npy"}


@pytest.mark.long
@pytest.mark.parametrize("tool", [("snakemake", "-j2", "all"), ("dvc", "repro", "--allow-missing")])
def test_with_its_source_gone_a_change_computes_only_what_it_reads(finished, copy, tool, tmp_path):
    reader = pulled(copy, tmp_path / "reader", "--light")
    shutil.rmtree(copy)
    reader.set(controls__replicates=40)
    assert "could not be fetched" in reader.run(*tool).stderr
    made = LARGE & reader.digests().keys()
    assert "corpora/pydocs/tokens.parquet" in made
    assert not any(name.startswith(("model", "branches")) for name in made)
    reader.run("curvimeter", "verify")


@pytest.mark.long
def test_dvc_alone_fetches_the_rest_and_can_pull_from_the_store(finished, site, tmp_path):
    reader = pulled(site, tmp_path / "reader", "--light")
    assert stages_run(reader) == ["fingerprints", "headlines"]
    assert reader.digests() == finished.digests()
    shutil.rmtree(reader.folder / "results")
    shutil.rmtree(reader.folder / ".dvc/cache")
    with served(site) as host:
        reader.run("dvc", "remote", "add", "--default", "site", f"{host.url}/store")
        reader.run("dvc", "pull")
    assert reader.digests() == finished.digests()


def test_an_archive_gives_the_same_also_when_packed_by_hand(finished, site, tmp_path):
    by_hand = shutil.make_archive(tmp_path / "by hand", "tar", site.parent, site.name)
    for number, archive in enumerate([f"{site}.zip", by_hand]):
        assert pulled(archive, tmp_path / str(number)).digests() == finished.digests()


def test_a_second_pull_adds_what_is_lacking_and_replaces_nothing(finished, site, tmp_path):
    reader = pulled(site, tmp_path / "reader", "--light")
    assert pulled(site, reader.folder).digests() == finished.digests()
    (reader.folder / "results/report.html").write_text("my notes")
    with pytest.raises(InputError, match=r"report\.html differs"):
        pulled(site, reader.folder)
    reader.set(seed=1)
    with pytest.raises(InputError, match="differs from the published one in seed"):
        pulled(site, reader.folder)
    assert (reader.folder / "results/report.html").read_text() == "my notes"


def test_an_interrupted_pull_goes_on(finished, site, tmp_path):
    folder = tmp_path / "reader"
    with served(site) as host:
        host.cut = stored(site, VICTIM).name
        with pytest.raises(InputError, match="Run the same command to go on"):
            pulled(host.url, folder)
        assert [path.name for path in folder.iterdir()] == [".pulling"]
        first, host.whole, host.cut = set(host.whole), [], None
        assert pulled(host.url, folder).digests() == finished.digests()
    assert len(first) > 20
    assert first & set(host.whole) == {"/publication.json"}


def test_an_interrupted_archive_goes_on_from_its_last_byte(finished, site, tmp_path):
    with served(site.parent) as host:
        address, host.cut = f"{host.url}/a%20site.zip?download=1", "site.zip"
        with pytest.raises(InputError, match="Run the same command to go on"):
            pulled(address, tmp_path / "reader")
        host.cut, host.sent = None, 0
        assert pulled(address, tmp_path / "reader").digests() == finished.digests()
    assert host.sent < 0.6 * site.with_suffix(".zip").stat().st_size


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-1], "is truncated"),
        (lambda content: content[::-1], "has been altered"),
        (lambda content: content * 2, "is longer"),
        (None, "is missing"),
    ],
)
@pytest.mark.parametrize("route", ["folder", "web", "archive"])
def test_a_damaged_file_is_refused_by_name(copy, damage, cause, route, tmp_path):
    file = stored(copy, VICTIM)
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    with served(copy) as host:
        source = host.url if route == "web" else copy
        if route == "archive":
            source = shutil.make_archive(copy, "tar", copy)
        assert re.match(f"{VICTIM} of .* {cause}", refused(source, tmp_path))


def test_a_truncated_archive_or_index_is_refused_by_name(site, copy, tmp_path):
    (tmp_path / "cut.zip").write_bytes(site.with_suffix(".zip").read_bytes()[:500_000])
    assert "cut.zip is truncated or damaged" in refused(tmp_path / "cut.zip", tmp_path)
    (copy / "params.yaml").write_text("seed: 1")
    assert re.match("params.yaml of .* is truncated", refused(copy, tmp_path))
    (copy / "publication.json").write_text('{"format_version": 1, "rel')
    assert re.match("publication.json of .* is damaged", refused(copy, tmp_path))


@pytest.mark.parametrize("name", ["../escaped.txt", "/escaped.txt", "store\\..\\..\\escaped.txt"])
def test_an_archive_with_a_path_that_leaves_its_folder_is_refused(site, name, tmp_path):
    archive = shutil.copyfile(f"{site}.zip", tmp_path / "study.zip")
    with zipfile.ZipFile(archive, "a") as packed:
        packed.writestr(name, "out")
    assert f"{name!r}, which leaves its folder" in refused(archive, tmp_path)


def test_an_archive_with_a_link_is_refused(tmp_path):
    link = tarfile.TarInfo("store")
    link.type, link.linkname = tarfile.SYMTYPE, ".."
    with tarfile.open(tmp_path / "study.tar", "w") as packed:
        packed.addfile(link, io.BytesIO())
    assert "'store', which is a link" in refused(tmp_path / "study.tar", tmp_path)


def test_what_unpacks_past_the_limits_is_refused(site, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("publication.json", "{}")
        packed.writestr("zeros", bytes(2**24))
    assert "bomb.zip unpacks past the limit, at 'zeros'" in refused(tmp_path / "bomb.zip", tmp_path)
    monkeypatch.setattr(limits, "PUBLICATION_BYTES", 10**6)
    assert "unpacks past the limit" in refused(f"{site}.zip", tmp_path)
    assert "passes the limit" in refused(site, tmp_path)


@pytest.mark.parametrize(
    "path",
    [
        "Snakefile",
        "dvc.yaml",
        "curvimeter/stages.py",
        ".git/hooks/post-checkout",
        "profiles/default/config.yaml",
        "results/../../escaped",
        "results/more/dvc.yaml",
        "results/.history/report/entry.json",
        "data/__init__.py",
        "models/x.DVC",
    ],
)
def test_nothing_that_could_run_is_pulled(copy, path, tmp_path):
    put(copy, path, b"touch ran")
    assert f"lists {path!r}, which" in refused(copy, tmp_path)


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("dvc.lock", "stages report", "stages report; touch ran", "dvc.lock is not as"),
        ("dvc.lock", "path: results/figures", "path: ../figures", "leaves its folder"),
        ("dvc.lock", "nfiles: ", "files: ", "dvc.lock is not as"),
        ("params.yaml", "builtin: pycode", "path: ~/diary.txt", "outside the study"),
        ("params.yaml", "  fisher_rao:", "  a;touch ran:", "not a usable name"),
    ],
)
def test_settings_that_reach_beyond_the_study_are_refused(copy, name, old, new, said, tmp_path):
    put(copy, name, (copy / name).read_text().replace(old, new).encode())
    assert said in refused(copy, tmp_path)


def test_publish_replaces_only_a_publication_and_only_with_a_finished_study(study, site, copy):
    listed = run_here("publish", copy, cwd=study.folder).stdout
    assert "large intermediates" in listed
    assert VICTIM in (copy / "contents.txt").read_text()
    assert copy.with_suffix(".zip").read_bytes() == site.with_suffix(".zip").read_bytes()
    (copy / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"notes\.txt is of no earlier publication"):
        run_here("publish", copy, cwd=study.folder)
    study.set(seed=1)
    with pytest.raises(InputError, match="parameter seed has changed"):
        run_here("publish", copy.with_name("other"), cwd=study.folder)


@pytest.mark.long
def test_a_changed_model_stays_out_and_is_not_taken_for_the_hubs(study, tmp_path):
    (study.folder / "models/tiny").rename(study.folder / "mine")
    study.set(
        tokens__tokenizer="mine",
        embeddings__model=None,
        branches={},
        softmax={},
        model__name="mine",
    )
    study.update()
    assert "`dvc add`: mine" in run_here("publish", tmp_path / "site", cwd=study.folder).stdout
    reader = pulled(tmp_path / "site", tmp_path / "reader")
    assert not (reader.folder / "mine").exists()
    with reader.jobs() as jobs:
        assert all(map(receipts.holds, jobs.values()))


def test_the_repository_carries_the_default_study(tmp_path):
    """What `make pull` does, in the files that a clone has."""
    clone = tmp_path / "clone"
    for name in "published", ".dvc":
        shutil.copytree(ROOT / name, clone / name, ignore=shutil.ignore_patterns("cache", "tmp"))
    shutil.copyfile(ROOT / "params.yaml", clone / "params.yaml")
    run("curvimeter", "pull", "published", ".", cwd=clone)
    assert "distilgpt2" in (clone / "results/report.html").read_text()
    files = [path for path in (ROOT / "published").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 8e6
    names = "\n".join(index_of(ROOT / "published")["files"])
    assert not re.search(r"/(passage\.json|windows\.npy|(tokens|contexts)\.parquet)", names)
    assert "remote =" not in (ROOT / ".dvc/config").read_text()  # which would be the default
