# The published shape (24 layers, width 1,024, 16 heads, context 1,024), trained from scratch with
# each published head. GPT-2 Medium lends its configuration and tokenizer, not its weights.
# The article's token budget is not known; this one is a pass over WikiText-103.
revisions:
  openai-community/gpt2-medium: 6dcaa7a952f72f9298047fd5137cd6e4f05f41da
corpora: {}
softmax: {}
branches:
  main: {metric: diagonal, backbone: scratch}
  full_mahalanobis: {metric: constant, backbone: scratch}
  real_geodesic: {metric: position_dependent, backbone: scratch}
model:
  name: openai-community/gpt2-medium
  precision: bfloat16
  window: 1024
  gpus: 1
text:
  source:
    dataset: Salesforce/wikitext
    public: true
    take: first
    config: wikitext-103-raw-v1
    documents: article
  test:
    dataset: Salesforce/wikitext
    public: true
    take: first
    config: wikitext-103-raw-v1
    documents: article
    split: test
  train_tokens: 120000000
  validation_tokens: 50000
  test_tokens: 300000
  tokens_per_document: 1000000
training:
  steps: 25000
  batch: 32
  micro_batch: 1
  warmup_steps: 500
  checkpoint_every: 250
