title: Is the tagger right?
design: span-check
data: spans.csv
systems: [tagger]
