"""Measures a model on labelled comments, through the same Moderator that users run."""
