"""The figures that the paper prints."""

TITLES = {"idebate": "iDebate", "essay-conclusions": "Essay Conclusions", "essay-theses": "Essay Theses"}
TAGGER_F1 = 0.77

# Table 1: each system's row, and its BLEU, METEOR and accuracy on each data set in the order of TITLES.
TABLE_1: dict[str, tuple[str, list[tuple[float, float, float]]]] = {
    "seq2seq": ("b1", [(0.7, 0.01, 0.00)]),
    "seq2seq-targets": ("b2", [(4.4, 0.07, 0.05)]),
    "random": ("b3", [(3.9, 0.11, 0.08), (2.2, 0.09, 0.03), (8.8, 0.19, 0.17)]),
    "average-optimistic": ("b4", [(7.2, 0.16, 0.18), (8.3, 0.12, 0.08), (15.3, 0.24, 0.21)]),
    "average": ("b4", [(6.4, 0.15, 0.17), (4.1, 0.12, 0.06), (15.3, 0.24, 0.21)]),
    "ranking": ("a1", [(9.7, 0.16, 0.17), (4.1, 0.11, 0.05), (17.3, 0.25, 0.24)]),
    "embedding-optimistic": ("a2", [(9.2, 0.15, 0.18), (8.3, 0.12, 0.08), (27.9, 0.29, 0.27)]),
    "embedding": ("a2", [(7.2, 0.13, 0.16), (3.4, 0.09, 0.05), (13.6, 0.23, 0.21)]),
    "hybrid-optimistic": ("a1&a2", [(10.0, 0.16, 0.20), (8.2, 0.13, 0.08), (27.9, 0.29, 0.27)]),
    "hybrid": ("a1&a2", [(8.1, 0.15, 0.18), (3.4, 0.10, 0.05), (13.6, 0.23, 0.21)]),
    "best": ("", []),
    "oracle-optimistic": ("", [(94.3, 0.85, 1.00), (98.9, 0.95, 1.00), (98.0, 0.90, 1.00)]),
    "oracle": ("", [(35.8, 0.58, 0.65), (34.2, 0.59, 0.49), (26.0, 0.52, 0.48)]),
}

# Table 2: the shares of new and of exact targets.
TABLE_2 = {
    "average-optimistic": [(0.05, 0.06), (0.03, 0.02), (0.00, 0.06)],
    "ranking": [(0.00, 0.09), (0.00, 0.01), (0.00, 0.09)],
    "embedding-optimistic": [(0.24, 0.07), (0.25, 0.06), (0.12, 0.12)],
    "hybrid-optimistic": [(0.09, 0.08), (0.15, 0.06), (0.12, 0.12)],
}

# The paper tests its approaches against b4. Adequa's own method has to beat the paper's ranker.
BASELINES = {
    "ranking": "average",
    "embedding": "average",
    "hybrid": "average",
    "embedding-optimistic": "average-optimistic",
    "hybrid-optimistic": "average-optimistic",
    "best": "ranking",
}

# Section 6, as a study file without its data.
STUDY = {
    "title": "Conclusion target adequacy",
    "design": "adequacy",
    "split": "test",
    "sample": 100,
    "systems": [
        "seq2seq-targets",
        "ranking",
        "embedding-optimistic",
        "embedding",
        "hybrid-optimistic",
        "hybrid",
        "ground-truth",
    ],
    "raters_per_task": 5,
    "source_rule": "apart",
    "seed": 1,
}
