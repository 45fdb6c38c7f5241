"""The experiments of the forumBERT and toxic span papers, through Comity's trainer and scorer."""
