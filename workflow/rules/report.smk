rule report:
    """The page, its figures, and the numbers that DVC tracks."""
    input:
        conclusions=ancient(
            expand("results/corpora/{corpus}/curvature_results.json", corpus=CORPORA)
        ),
        graph=ancient(expand("results/corpora/{corpus}/graph.npz", corpus=CORPORA)),
        edges=ancient(expand("results/corpora/{corpus}/edges.parquet", corpus=CORPORA)),
        communities=ancient(expand("results/corpora/{corpus}/communities.json", corpus=CORPORA)),
        evaluation=ancient(expand("results/branches/{branch}/eval.json", branch=BRANCHES)),
        probe=ancient(expand("results/branches/{branch}/probe.json", branch=BRANCHES)),
        splits=ancient("results/model/windows.json"),
        baselines=ancient("results/model/baselines.json"),
        comparison=ancient("results/comparison.json"),
        freshness=study.freshness("report"),
    output:
        report="results/report.html",
        figures=directory("results/figures"),
        metrics="results/metrics.json",
        provenance="results/provenance.json",
        headlines="results/headlines.txt",
        receipt="results/receipts/report.json",
    log:
        "logs/report.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "python -m curvimeter.stages report 2>&1 | tee {log}"
