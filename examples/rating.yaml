title: Summary quality
design: rating
data: summaries.csv
show_reference: true
