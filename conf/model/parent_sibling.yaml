name: parent_sibling
dropout: 0.0
