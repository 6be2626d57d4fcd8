title: Conclusion target adequacy
design: adequacy
data: arguments.jsonl
systems: [ranking, embedding, hybrid, random, ground-truth]
raters_per_task: 5
source_rule: apart
seed: 1
