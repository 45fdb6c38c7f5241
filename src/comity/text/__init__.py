"""From a comment as typed to the words that a model reads."""
