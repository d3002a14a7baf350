# Question 1: is language curved before any training?


rule tokens:
    """Tokenize a corpus, up to its cap."""
    input:
        freshness=study.freshness("tokens"),
    output:
        tokens="results/corpora/{corpus}/tokens.parquet",
        vocabulary="results/corpora/{corpus}/vocabulary.json",
        receipt="results/receipts/tokens/{corpus}.json",
    log:
        "logs/tokens/{corpus}.log",
    # First, or one-thread jobs would never leave it the cores that it waits for.
    priority: 1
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
        tokens=ancient("results/corpora/{corpus}/tokens.parquet"),
        vocabulary=ancient("results/corpora/{corpus}/vocabulary.json"),
        freshness=study.freshness("pmi"),
    output:
        pmi="results/corpora/{corpus}/pmi.npz",
        receipt="results/receipts/pmi/{corpus}.json",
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
        pmi=ancient("results/corpora/{corpus}/pmi.npz"),
        freshness=study.freshness("svd"),
    output:
        svd="results/corpora/{corpus}/svd.npy",
        svd_summary="results/corpora/{corpus}/svd.json",
        receipt="results/receipts/svd/{corpus}.json",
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
        tokens=ancient("results/corpora/{corpus}/tokens.parquet"),
        vocabulary=ancient("results/corpora/{corpus}/vocabulary.json"),
        pmi=ancient("results/corpora/{corpus}/pmi.npz"),
        svd=ancient("results/corpora/{corpus}/svd.npy"),
        freshness=study.freshness("graph"),
    output:
        graphml="results/corpora/{corpus}/graph.graphml",
        graph="results/corpora/{corpus}/graph.npz",
        receipt="results/receipts/graph/{corpus}.json",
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
        graph=ancient("results/corpora/{corpus}/graph.npz"),
        freshness=study.freshness("communities"),
    output:
        communities="results/corpora/{corpus}/communities.json",
        receipt="results/receipts/communities/{corpus}.json",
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
        graph=ancient("results/corpora/{corpus}/graph.npz"),
        communities=ancient("results/corpora/{corpus}/communities.json"),
        svd_summary=ancient("results/corpora/{corpus}/svd.json"),
        freshness=study.freshness("curvature"),
    output:
        edges="results/corpora/{corpus}/edges.parquet",
        measured="results/corpora/{corpus}/measured.json",
        histogram="results/corpora/{corpus}/curvature_kappa_dist.png",
        receipt="results/receipts/curvature/{corpus}.json",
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
        graph=ancient("results/corpora/{corpus}/graph.npz"),
        freshness=study.freshness("rewired"),
    output:
        rewired="results/corpora/{corpus}/null_rewired.json",
        receipt="results/receipts/rewired/{corpus}.json",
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
        tokens=ancient("results/corpora/{corpus}/tokens.parquet"),
        vocabulary=ancient("results/corpora/{corpus}/vocabulary.json"),
        pmi=ancient("results/corpora/{corpus}/pmi.npz"),
        graph=ancient("results/corpora/{corpus}/graph.npz"),
        freshness=study.freshness("shuffled"),
    output:
        shuffled="results/corpora/{corpus}/null_shuffled.json",
        halves="results/corpora/{corpus}/halves.json",
        receipt="results/receipts/shuffled/{corpus}.json",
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
        tokens=ancient("results/corpora/{corpus}/tokens.parquet"),
        vocabulary=ancient("results/corpora/{corpus}/vocabulary.json"),
        pmi=ancient("results/corpora/{corpus}/pmi.npz"),
        freshness=study.freshness("sensitivity"),
    output:
        sensitivity="results/corpora/{corpus}/sensitivity.json",
        receipt="results/receipts/sensitivity/{corpus}.json",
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
        vocabulary=ancient("results/corpora/{corpus}/vocabulary.json"),
        pmi=ancient("results/corpora/{corpus}/pmi.npz"),
        freshness=study.freshness("embeddings"),
    output:
        embeddings="results/corpora/{corpus}/embeddings.json",
        receipt="results/receipts/embeddings/{corpus}.json",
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
        vocabulary=ancient("results/corpora/{corpus}/vocabulary.json"),
        measured=ancient("results/corpora/{corpus}/measured.json"),
        rewired=ancient("results/corpora/{corpus}/null_rewired.json"),
        shuffled=ancient("results/corpora/{corpus}/null_shuffled.json"),
        halves=ancient("results/corpora/{corpus}/halves.json"),
        sensitivity=ancient("results/corpora/{corpus}/sensitivity.json"),
        embeddings=ancient("results/corpora/{corpus}/embeddings.json"),
        freshness=study.freshness("conclusions"),
    output:
        conclusions="results/corpora/{corpus}/curvature_results.json",
        receipt="results/receipts/conclusions/{corpus}.json",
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
