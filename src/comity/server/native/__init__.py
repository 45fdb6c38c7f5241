"""Comity's own API, under /v1."""
