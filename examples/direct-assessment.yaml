title: Summary scores
design: direct-assessment
data: summaries.csv
