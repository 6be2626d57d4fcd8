title: Best and worst summary
design: best-worst
data: summaries.csv
