# Question 1: is language curved before any training?


rule tokens:
    """Tokenize a corpus, up to its cap."""
    input:
        freshness=study.freshness("tokens"),
    output:
        tokens=CORPUS + "tokens.parquet",
        vocabulary=CORPUS + "vocabulary.json",
        receipt=RECEIPTS + "tokens/{corpus}.json",
    log:
        "logs/tokens/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: study.threads("tokens")
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        "python -m curvimeter.stages tokens {wildcards.corpus} 2>&1 | tee {log}"


rule pmi:
    """Positive PMI over a symmetric window."""
    input:
        tokens=ancient(CORPUS + "tokens.parquet"),
        vocabulary=ancient(CORPUS + "vocabulary.json"),
        freshness=study.freshness("pmi"),
    output:
        pmi=CORPUS + "pmi.npz",
        receipt=RECEIPTS + "pmi/{corpus}.json",
    log:
        "logs/pmi/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "python -m curvimeter.stages pmi {wildcards.corpus} 2>&1 | tee {log}"


rule svd:
    """Token positions from the PMI matrix."""
    input:
        pmi=ancient(CORPUS + "pmi.npz"),
        freshness=study.freshness("svd"),
    output:
        svd=CORPUS + "svd.npy",
        svd_summary=CORPUS + "svd.json",
        receipt=RECEIPTS + "svd/{corpus}.json",
    log:
        "logs/svd/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "python -m curvimeter.stages svd {wildcards.corpus} 2>&1 | tee {log}"


rule graph:
    """The bigram graph."""
    input:
        tokens=ancient(CORPUS + "tokens.parquet"),
        vocabulary=ancient(CORPUS + "vocabulary.json"),
        pmi=ancient(CORPUS + "pmi.npz"),
        svd=ancient(CORPUS + "svd.npy"),
        freshness=study.freshness("graph"),
    output:
        graphml=CORPUS + "graph.graphml",
        graph=CORPUS + "graph.npz",
        receipt=RECEIPTS + "graph/{corpus}.json",
    log:
        "logs/graph/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "python -m curvimeter.stages graph {wildcards.corpus} 2>&1 | tee {log}"


rule communities:
    """Communities of the bigram graph, each named by its most frequent tokens."""
    input:
        graph=ancient(CORPUS + "graph.npz"),
        freshness=study.freshness("communities"),
    output:
        communities=CORPUS + "communities.json",
        receipt=RECEIPTS + "communities/{corpus}.json",
    log:
        "logs/communities/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        "python -m curvimeter.stages communities {wildcards.corpus} 2>&1 | tee {log}"


rule curvature:
    """Every measure on every edge, with the published table, walks and centroid attempt."""
    input:
        graph=ancient(CORPUS + "graph.npz"),
        communities=ancient(CORPUS + "communities.json"),
        svd_summary=ancient(CORPUS + "svd.json"),
        freshness=study.freshness("curvature"),
    output:
        edges=CORPUS + "edges.parquet",
        measured=CORPUS + "measured.json",
        histogram=CORPUS + "curvature_kappa_dist.png",
        receipt=RECEIPTS + "curvature/{corpus}.json",
    log:
        "logs/curvature/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: study.threads("curvature")
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "python -m curvimeter.stages curvature {wildcards.corpus} 2>&1 | tee {log}"


rule rewired:
    """The null that keeps every degree, and the real graph measured in the same way."""
    input:
        graph=ancient(CORPUS + "graph.npz"),
        freshness=study.freshness("rewired"),
    output:
        rewired=CORPUS + "null_rewired.json",
        receipt=RECEIPTS + "rewired/{corpus}.json",
    log:
        "logs/rewired/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=120,
    shell:
        "python -m curvimeter.stages rewired {wildcards.corpus} 2>&1 | tee {log}"


rule shuffled:
    """The null that keeps every token's frequency, and the half samples that give intervals."""
    input:
        tokens=ancient(CORPUS + "tokens.parquet"),
        vocabulary=ancient(CORPUS + "vocabulary.json"),
        pmi=ancient(CORPUS + "pmi.npz"),
        graph=ancient(CORPUS + "graph.npz"),
        freshness=study.freshness("shuffled"),
    output:
        shuffled=CORPUS + "null_shuffled.json",
        halves=CORPUS + "halves.json",
        receipt=RECEIPTS + "shuffled/{corpus}.json",
    log:
        "logs/shuffled/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    shell:
        "python -m curvimeter.stages shuffled {wildcards.corpus} 2>&1 | tee {log}"


rule sensitivity:
    """How curvature moves with the count threshold, the vocabulary cap and the PMI floor."""
    input:
        tokens=ancient(CORPUS + "tokens.parquet"),
        vocabulary=ancient(CORPUS + "vocabulary.json"),
        pmi=ancient(CORPUS + "pmi.npz"),
        freshness=study.freshness("sensitivity"),
    output:
        sensitivity=CORPUS + "sensitivity.json",
        receipt=RECEIPTS + "sensitivity/{corpus}.json",
    log:
        "logs/sensitivity/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        "python -m curvimeter.stages sensitivity {wildcards.corpus} 2>&1 | tee {log}"


rule embeddings:
    """Trained embeddings, PMI-SVD vectors and Gaussian noise, on one vocabulary and one k."""
    input:
        vocabulary=ancient(CORPUS + "vocabulary.json"),
        pmi=ancient(CORPUS + "pmi.npz"),
        freshness=study.freshness("embeddings"),
    output:
        embeddings=CORPUS + "embeddings.json",
        receipt=RECEIPTS + "embeddings/{corpus}.json",
    log:
        "logs/embeddings/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    shell:
        "python -m curvimeter.stages embeddings {wildcards.corpus} 2>&1 | tee {log}"


rule conclusions:
    """Set the measurements against their nulls, and say what follows."""
    input:
        vocabulary=ancient(CORPUS + "vocabulary.json"),
        measured=ancient(CORPUS + "measured.json"),
        rewired=ancient(CORPUS + "null_rewired.json"),
        shuffled=ancient(CORPUS + "null_shuffled.json"),
        halves=ancient(CORPUS + "halves.json"),
        sensitivity=ancient(CORPUS + "sensitivity.json"),
        embeddings=ancient(CORPUS + "embeddings.json"),
        freshness=study.freshness("conclusions"),
    output:
        conclusions=CORPUS + "curvature_results.json",
        receipt=RECEIPTS + "conclusions/{corpus}.json",
    log:
        "logs/conclusions/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        "python -m curvimeter.stages conclusions {wildcards.corpus} 2>&1 | tee {log}"


rule published_chain:
    """The published steps and exact curvature for every corpus, without the controls."""
    input:
        expand(rules.curvature.output, corpus=CORPORA),
