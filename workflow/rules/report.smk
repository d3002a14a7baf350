rule report:
    """The page, its figures, and the numbers that DVC tracks."""
    input:
        conclusions=ancient(expand(CORPUS + "curvature_results.json", corpus=CORPORA)),
        graph=ancient(expand(CORPUS + "graph.npz", corpus=CORPORA)),
        edges=ancient(expand(CORPUS + "edges.parquet", corpus=CORPORA)),
        communities=ancient(expand(CORPUS + "communities.json", corpus=CORPORA)),
        evaluation=ancient(expand(BRANCH + "eval.json", branch=BRANCHES)),
        probe=ancient(expand(BRANCH + "probe.json", branch=BRANCHES)),
        splits=ancient(MODEL + "windows.json"),
        baselines=ancient(MODEL + "baselines.json"),
        comparison=ancient("results/comparison.json"),
        freshness=study.freshness("report"),
    output:
        report="results/report.html",
        figures=directory("results/figures"),
        metrics="results/metrics.json",
        reliability="results/reliability.csv",
        provenance="results/provenance.json",
        headlines="results/headlines.txt",
        receipt=RECEIPTS + "report.json",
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
