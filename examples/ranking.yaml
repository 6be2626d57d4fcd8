title: Summary ranking
design: ranking
data: summaries.csv
