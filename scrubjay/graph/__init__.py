"""The ask graph and the ingest graph."""
