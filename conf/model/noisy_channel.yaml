name: noisy_channel
syntax_from: null  # learn syntax from this corpus or file of pairs; null is the run's own
discourse_from: null  # and discourse from this corpus or file of documents
also_read: []  # more corpora of documents for the language model, such as [gum]
language_model_path: null  # an ARPA file, in place of our own model of general text
beam: 16  # hypotheses of each size
sentences: 3  # a headline comes from so many sentences, the discourse's likeliest
constraints: true  # a headline is one sentence's pruning, under the grammar rules
