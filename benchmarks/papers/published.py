"""The papers' own figures, by the names that the runs here have."""

# Yan and Tayyar Madabushi (2021), Tables 1 and 2: F1 on their validation and test data.
SPANS = {
    "distilbert": (0.589, 0.669),
    "tfidf": (0.589, 0.676),
    "word-list": (0.593, 0.671),
    "both": (0.586, 0.674),
    "crf": (0.586, 0.674),
}
# Their Tables 4 and 5: false positives, misses and true positives among the tokens.
SPAN_ERRORS = {"distilbert": (1466, 682, 1829), "tfidf": (1358, 692, 1819)}

# Yadav and Milde (2021), F1 on NDR's comments: Table 5's sport topic with 1,024, 8,192 and all
# rows, then Table 4.
NDR = {
    "counts": (0.329, 0.311, 0.311, 0.38),
    "doc2vec": (0.305, 0.328, 0.083, 0.24),
    "doc2vec-network": (0.207, 0.216, 0.263, None),
    "comment": (0.375, 0.435, 0.452, 0.50),
    "joint": (0.394, 0.452, 0.475, 0.527),
    "forumbert": (0.414, 0.457, 0.513, 0.533),
}
# Their Table 6, F1 per label.
MILLION_POSTS = {
    "counts": (0.530, 0.255, 0.132, 0.132, 0.616, 0.640, 0.526),
    "doc2vec-svm": (0.544, 0.324, 0.212, 0.200, 0.617, 0.696, 0.636),
    "lstm": (0.613, 0.268, 0.140, 0.126, 0.630, 0.651, 0.604),
    "comment": (0.654, 0.339, 0.247, 0.171, 0.719, 0.832, 0.725),
    "joint": (0.685, 0.415, 0.217, 0.089, 0.781, 0.844, 0.748),
    "forumbert": (0.677, 0.368, 0.235, 0.163, 0.771, 0.836, 0.750),
}
