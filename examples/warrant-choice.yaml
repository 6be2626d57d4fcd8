title: Warrant choice
design: warrant-choice
data: warrants.csv
systems: [warrant-svm]
