title: Summary preference
design: pairwise
data: summaries.csv
