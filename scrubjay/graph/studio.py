"""The graphs that `langgraph dev` serves, under the environment's settings."""

from scrubjay.graph.ask import build_graph
from scrubjay.graph.ingest import build_ingest_graph

ask = build_graph()
ingest = build_ingest_graph()
