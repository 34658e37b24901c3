"""Watching a camera or a stream, on the same ingest path and ask graph as files."""
