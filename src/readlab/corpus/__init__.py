"""Tables of words and readings, treebanks, the named corpora, and fetching them."""
