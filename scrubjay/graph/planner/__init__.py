"""Planning by rules."""

from scrubjay.graph.planner.rules import plan_by_rules

__all__ = ["plan_by_rules"]
