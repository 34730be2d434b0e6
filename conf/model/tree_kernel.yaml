name: tree_kernel
syntax_from: null  # learn syntax from this corpus or file of pairs; null is the run's own
discourse_from: null  # and discourse from this corpus or file of documents
also_read: []  # more corpora of documents for the language model, such as [gum]
language_model_path: null  # an ARPA file, in place of our own model of general text
beam: 8  # hypotheses of each size
sentences: 3  # a headline comes from so many sentences, the discourse's likeliest
constraints: true  # a headline is one sentence's pruning, under the grammar rules
nodes: choices  # learn from nodes with a sibling and a parent that stays; all is the paper's way
gaps: false  # the position kernel lets a sequence of path rules skip some
fragments: true  # the content kernel counts tree fragments; false counts whole subtrees
decay: 0.5
longest: 4  # path rules in a sequence
points: 20000  # an SVM trains on a sample of at most so many nodes
search_points: 2000  # and chooses α, β, γ and C on so many
each_kernel: false  # also fit each kernel alone, for Table 1
