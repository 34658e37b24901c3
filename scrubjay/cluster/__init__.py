"""Indexing and evaluating on a Ray cluster."""
