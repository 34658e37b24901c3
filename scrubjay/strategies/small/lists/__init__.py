"""The ways of finding a list's items. Each gives them with the evidence that they came from."""
