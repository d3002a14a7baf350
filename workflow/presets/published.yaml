# Both experiments on their published data and model. The data sets come from the hub.
revisions:
  distilbert/distilgpt2: 2290a62682d06624634c1f46a6ad5be0f47f38aa
  openai-community/gpt2: 607a30d783dfa663caf39e06633721c8d4cfcd7e
  openai-community/gpt2-medium: 6dcaa7a952f72f9298047fd5137cd6e4f05f41da
corpora:
  tinystories:
    dataset: roneneldan/TinyStories
    public: true
    take: first
embeddings:
  model: openai-community/gpt2
model:
  name: openai-community/gpt2-medium
  precision: bfloat16
  window: 1024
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
  other_domains:
    stories:
      dataset: roneneldan/TinyStories
      public: true
      take: first
    code:
      builtin: pycode
  train_tokens: 100000
  validation_tokens: 20000
  test_tokens: 300000
  shifted_tokens: 8000
  tokens_per_document: 1024
baselines: [distilbert/distilgpt2, openai-community/gpt2]
