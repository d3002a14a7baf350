# Question 1 on all of TinyStories, about 470M tokens, from the hub.
corpora:
  tinystories:
    dataset: roneneldan/TinyStories
    public: true
tokens:
  max_tokens: null
communities:
  method: leiden
controls:
  halvings: 8
embeddings:
  model: openai-community/gpt2
softmax: {}
branches: {}
