# The outputs that adequacy.yaml's models give, stored so that the demo opens at once.
title: Conclusion target adequacy
design: adequacy
data: targets.jsonl
columns:
  outputs: [ranking, embedding, hybrid, random, ground-truth]
