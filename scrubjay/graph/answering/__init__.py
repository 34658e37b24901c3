"""The ways to reach an answer from evidence. Each gives a `Reply`, or None if it cannot."""
