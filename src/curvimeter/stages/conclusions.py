"""Set the measurements against their nulls, and say what follows."""

from curvimeter.files.results import read_json, write_json
from curvimeter.graphs.conclusions import compare_all, embedding_sentences, two_modes, verdict
from curvimeter.graphs.inference import half_sample_interval
from curvimeter.pipeline.runner import Work


def run(work: Work) -> None:
    read = {name: read_json(work.input(name)) for name in work.job.stage.inputs.split()}
    vocabulary, observed = read["vocabulary"], read["rewired"]["observed"]
    nulls = {name: read[name]["null"] for name in ("rewired", "shuffled")}
    tests = {name: compare_all(observed, null) for name, null in nulls.items()}
    modes = {"communities": two_modes(tests["rewired"], "", "communities")}
    if "domain_gap" in observed:
        modes["domains"] = two_modes(tests["rewired"], "domain_", "domain labels")

    mean, rewired = "Mean Ollivier curvature", "rewired with the same degrees"
    gap = "The gap between curvature inside and between"
    conclusions = {
        "beyond_degrees": verdict(mean, tests["rewired"]["mean"], rewired),
        "word_order": verdict(mean, tests["shuffled"].get("mean"), "shuffled tokens"),
        "community_gap": verdict(f"{gap} communities", tests["rewired"]["gap"], rewired),
    }
    if "domains" in modes:
        conclusions["domain_gap"] = verdict(
            f"{gap} domains", tests["rewired"]["domain_gap"], rewired
        )
    conclusions |= {f"two_modes_by_{name}": found["sentence"] for name, found in modes.items()}
    write_json(
        work.output["conclusions"],
        {
            "conclusions": conclusions | embedding_sentences(read["embeddings"]),
            "corpus": {
                key: vocabulary[key]
                for key in ("source", "tokenizer", "tokens", "documents", "domains")
            },
            **read["measured"],
            "controls": tests,
            "document_intervals": {
                name: half_sample_interval(observed[name], pairs)
                for name, pairs in read["halves"].items()
            },
            "two_modes": {name: found["found"] for name, found in modes.items()},
            "histograms": {
                name: {side: source.get(f"histogram_{side}") for side in ("intra", "inter")}
                for name, source in {"observed": observed, **nulls}.items()
            },
            "sensitivity": read["sensitivity"]["rows"],
            "revisions": vocabulary["revisions"] | read["embeddings"].pop("revisions"),
            "embeddings": read["embeddings"],
        },
    )
