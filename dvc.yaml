# The Snakefile's stages, for DVC. Written by `python -m curvimeter.pipeline.dvc_file`.
# DVC cannot depend on installed code or on an optional input file. So `fingerprints` always
# runs, and rewrites a job's small file only if its code, sources or parameters have changed.
stages:
  fingerprints:
    cmd: python -m curvimeter.pipeline.fingerprints
    always_changed: true
    outs:
      - results/fingerprints:
          persist: true
  tokens:
    foreach: ${corpora}
    do:
      cmd: python -m curvimeter.stages tokens ${key}
      deps:
        - results/fingerprints/tokens/${key}.json
      params:
        - corpora.${key}
        - tokens
      outs:
        - results/corpora/${key}/tokens.parquet
        - results/corpora/${key}/vocabulary.json
        - results/receipts/tokens/${key}.json
  pmi:
    foreach: ${corpora}
    do:
      cmd: python -m curvimeter.stages pmi ${key}
      deps:
        - results/fingerprints/pmi/${key}.json
        - results/corpora/${key}/tokens.parquet
        - results/corpora/${key}/vocabulary.json
      params:
        - pmi
      outs:
        - results/corpora/${key}/pmi.npz
        - results/receipts/pmi/${key}.json
  svd:
    foreach: ${corpora}
    do:
      cmd: python -m curvimeter.stages svd ${key}
      deps:
        - results/fingerprints/svd/${key}.json
        - results/corpora/${key}/pmi.npz
      params:
        - seed
        - svd
      outs:
        - results/corpora/${key}/svd.npy
        - results/corpora/${key}/svd.json
        - results/receipts/svd/${key}.json
  graph:
    foreach: ${corpora}
    do:
      cmd: python -m curvimeter.stages graph ${key}
      deps:
        - results/fingerprints/graph/${key}.json
        - results/corpora/${key}/tokens.parquet
        - results/corpora/${key}/vocabulary.json
        - results/corpora/${key}/pmi.npz
        - results/corpora/${key}/svd.npy
      params:
        - graph
      outs:
        - results/corpora/${key}/graph.graphml
        - results/corpora/${key}/graph.npz
        - results/receipts/graph/${key}.json
  communities:
    foreach: ${corpora}
    do:
      cmd: python -m curvimeter.stages communities ${key}
      deps:
        - results/fingerprints/communities/${key}.json
        - results/corpora/${key}/graph.npz
      params:
        - seed
        - communities
      outs:
        - results/corpora/${key}/communities.json
        - results/receipts/communities/${key}.json
  curvature:
    foreach: ${corpora}
    do:
      cmd: python -m curvimeter.stages curvature ${key}
      deps:
        - results/fingerprints/curvature/${key}.json
        - results/corpora/${key}/graph.npz
        - results/corpora/${key}/communities.json
        - results/corpora/${key}/svd.json
      params:
        - seed
        - curvature
      outs:
        - results/corpora/${key}/edges.parquet
        - results/corpora/${key}/measured.json
        - results/corpora/${key}/curvature_kappa_dist.png
        - results/receipts/curvature/${key}.json
  rewired:
    foreach: ${corpora}
    do:
      cmd: python -m curvimeter.stages rewired ${key}
      deps:
        - results/fingerprints/rewired/${key}.json
        - results/corpora/${key}/graph.npz
      params:
        - seed
        - controls.replicates
        - curvature.alpha
        - communities
      outs:
        - results/corpora/${key}/null_rewired.json
        - results/receipts/rewired/${key}.json
  shuffled:
    foreach: ${corpora}
    do:
      cmd: python -m curvimeter.stages shuffled ${key}
      deps:
        - results/fingerprints/shuffled/${key}.json
        - results/corpora/${key}/tokens.parquet
        - results/corpora/${key}/vocabulary.json
        - results/corpora/${key}/pmi.npz
        - results/corpora/${key}/graph.npz
      params:
        - seed
        - controls.replicates
        - curvature.alpha
        - communities
        - controls.half_splits
        - graph
      outs:
        - results/corpora/${key}/null_shuffled.json
        - results/corpora/${key}/halves.json
        - results/receipts/shuffled/${key}.json
  sensitivity:
    foreach: ${corpora}
    do:
      cmd: python -m curvimeter.stages sensitivity ${key}
      deps:
        - results/fingerprints/sensitivity/${key}.json
        - results/corpora/${key}/tokens.parquet
        - results/corpora/${key}/vocabulary.json
        - results/corpora/${key}/pmi.npz
      params:
        - seed
        - graph
        - sensitivity
        - curvature.alpha
      outs:
        - results/corpora/${key}/sensitivity.json
        - results/receipts/sensitivity/${key}.json
  embeddings:
    foreach: ${corpora}
    do:
      cmd: python -m curvimeter.stages embeddings ${key}
      deps:
        - results/fingerprints/embeddings/${key}.json
        - results/corpora/${key}/vocabulary.json
        - results/corpora/${key}/pmi.npz
      params:
        - seed
        - controls.replicates
        - curvature.alpha
        - communities
        - embeddings
      outs:
        - results/corpora/${key}/embeddings.json
        - results/receipts/embeddings/${key}.json
  conclusions:
    foreach: ${corpora}
    do:
      cmd: python -m curvimeter.stages conclusions ${key}
      deps:
        - results/fingerprints/conclusions/${key}.json
        - results/corpora/${key}/vocabulary.json
        - results/corpora/${key}/measured.json
        - results/corpora/${key}/null_rewired.json
        - results/corpora/${key}/null_shuffled.json
        - results/corpora/${key}/halves.json
        - results/corpora/${key}/sensitivity.json
        - results/corpora/${key}/embeddings.json
      outs:
        - results/corpora/${key}/curvature_results.json
        - results/receipts/conclusions/${key}.json
  windows:
    cmd: python -m curvimeter.stages windows
    deps:
      - results/fingerprints/windows.json
    params:
      - seed
      - model.name
      - model.window
      - text
      - word_senses
    outs:
      - results/model/windows.npy
      - results/model/windows.json
      - results/receipts/windows.json
  features:
    cmd: python -m curvimeter.stages features
    deps:
      - results/fingerprints/features.json
      - results/model/windows.npy
      - results/model/windows.json
    params:
      - model.name
      - model.precision
      - heads.max_tokens
      - threads.model
    outs:
      - results/model/features.npy
      - results/receipts/features.json
  train:
    foreach: ${branches}
    do:
      cmd: python -m curvimeter.stages train ${key}
      deps:
        - results/fingerprints/train/${key}.json
        - results/model/windows.npy
        - results/model/windows.json
        - results/model/features.npy
      params:
        - seed
        - branches.${key}
        - heads
        - model.name
        - model.precision
        - model.window
      outs:
        - results/branches/${key}/checkpoint.safetensors
        - results/branches/${key}/features.npy
        - results/receipts/train/${key}.json
      plots:
        - results/branches/${key}/loss.csv:
            x: step
            y: validation
  eval:
    foreach: ${branches}
    do:
      cmd: python -m curvimeter.stages eval ${key}
      deps:
        - results/fingerprints/eval/${key}.json
        - results/branches/${key}/checkpoint.safetensors
        - results/model/features.npy
        - results/branches/${key}/features.npy
        - results/model/windows.json
      params:
        - seed
        - evaluation
      outs:
        - results/branches/${key}/eval.json
        - results/predictions/${key}.parquet
        - results/receipts/eval/${key}.json
      plots:
        - results/branches/${key}/reliability.csv:
            x: confidence
            y: accuracy
  probe:
    foreach: ${branches}
    do:
      cmd: python -m curvimeter.stages probe ${key}
      deps:
        - results/fingerprints/probe/${key}.json
        - results/branches/${key}/checkpoint.safetensors
        - results/model/features.npy
        - results/branches/${key}/features.npy
        - results/model/windows.json
      params:
        - seed
        - evaluation
        - probes
      outs:
        - results/branches/${key}/probe.json
        - results/receipts/probe/${key}.json
  baselines:
    cmd: python -m curvimeter.stages baselines
    deps:
      - results/fingerprints/baselines.json
    params:
      - baselines
      - text.test
      - text.test_tokens
      - model.window
      - model.precision
      - threads.model
    outs:
      - results/model/baselines.json
      - results/receipts/baselines.json
  compare:
    cmd: python -m curvimeter.stages compare
    deps:
      - results/fingerprints/compare.json
      - results/predictions
    params:
      - seed
      - evaluation
    outs:
      - results/comparison.json
      - results/receipts/compare.json
  report:
    cmd: python -m curvimeter.stages report
    deps:
      - results/fingerprints/report.json
      - results/corpora
      - results/branches
      - results/model/windows.json
      - results/model/baselines.json
      - results/comparison.json
    outs:
      - results/report.html
      - results/figures
      - results/provenance.json
      - results/headlines.txt
      - results/receipts/report.json
    metrics:
      - results/metrics.json
