"""What `adequa reproduce` runs: each paper's experiments, with our figures beside theirs."""
