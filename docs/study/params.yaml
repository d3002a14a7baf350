# Every key is described in docs/parameters.md. DVC needs each one to stay in the file.
format_version: 2
seed: 0
threads:
  corpus: 2 # changes speed only
  model: 1 # changes the last bits of a model's sums

# Hub models and data sets, each at a commit. `curvimeter pin` adds those that a run used.
revisions:
  distilbert/distilgpt2: 2290a62682d06624634c1f46a6ad5be0f47f38aa
  openai-community/gpt2: 607a30d783dfa663caf39e06633721c8d4cfcd7e
  openai-community/gpt2-medium: 6dcaa7a952f72f9298047fd5137cd6e4f05f41da
corpora:
  tinystories:
    path: ../shared/data/tinystories.parquet
    take: first
    public: true
  wikipedia:
    path: ../shared/data/wikipedia.parquet
    take: first
    public: true
  mixture:
    path: ../shared/data/mixture.parquet
    take: first
    public: true
tokens:
  tokenizer: openai-community/gpt2
  max_tokens: 2000000
pmi:
  window: 5
svd:
  dimensions: 3
graph:
  min_count: 10
  vocabulary_cap: null
  pmi_floor: null
communities:
  method: louvain # or leiden, for large graphs
  resolution: 3.0
curvature:
  alpha: 0.5
  sample: 2000
  walk_steps: 30
  walk_starts: [the, once, a, he]
controls:
  replicates: 39
  half_splits: 10
  within_documents: false
  halvings: 0
  compare: false
sensitivity:
  min_count: [5, 10, 20, 50]
  vocabulary_cap: [1000, 2000, 5000]
  pmi_floor: [0.5, 1.0, 2.0]
embeddings:
  model: openai-community/gpt2
  tensor: null
  vocabulary: 2000
  k: 10
  pmi_dimensions: 768

# Question 2: is a model's uncertainty space flat or curved?
branches: # a backbone is frozen, finetune or scratch
  main:
    metric: diagonal
    backbone: frozen
  full_mahalanobis:
    metric: constant
    backbone: frozen
  real_geodesic:
    metric: position_dependent
    backbone: frozen
  fisher_rao:
    metric: fisher_rao
    backbone: frozen
model:
  name: openai-community/gpt2-medium # any causal model, on the hub or in a folder
  precision: bfloat16
  window: 1024
  gpus: 0
  config: {} # changes to the model's configuration, for a backbone trained from scratch
text:
  source:
    path: ../shared/data/wikipedia.parquet
    take: first
    public: true
  test: # a separate test text, read under the published protocol
    path: ../shared/data/wikitext_test.parquet
    take: first
    public: true
  other_domains:
    stories:
      path: ../shared/data/tinystories.parquet
      take: first
      public: true
    code:
      builtin: pycode
  train_tokens: 100000
  validation_tokens: 20000
  test_tokens: 300000
  shifted_tokens: 8000
  tokens_per_document: 1024
word_senses: # your own probe files, by name
  coarsewsd:
    path: ../shared/data/word_senses.parquet
    public: true
heads:
  steps: 800
  batch: 256
  learning_rate: 0.002
  metric_learning_rate: 0.02
  axis_weight: 0.1
  smoothness_weight: 0.1
  max_tokens: 500000
  seeds: 5
  nulls: 9
training: # for backbones that are not frozen
  steps: 100
  batch: 8
  micro_batch: 2
  learning_rate: 0.00005
  metric_learning_rate: 0.0005
  warmup_steps: 10
  checkpoint_every: 25
  processes: 1
evaluation:
  resamples: 400
probes:
  tokens: 2000
  permutations: 999
baselines: [distilbert/distilgpt2, openai-community/gpt2] # other models to score on text.test
