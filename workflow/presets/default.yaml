# What a new study holds. Another preset replaces these keys, and changes any other section.
revisions:
  distilbert/distilgpt2: 2290a62682d06624634c1f46a6ad5be0f47f38aa
  openai-community/gpt2: 607a30d783dfa663caf39e06633721c8d4cfcd7e
corpora:
  pydocs: {builtin: pydocs}
softmax:
  main: {}
branches: {main: {}, full_mahalanobis: {}, real_geodesic: {}, fisher_rao: {}}
