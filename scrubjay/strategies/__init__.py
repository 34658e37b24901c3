"""From a question and its evidence to an answer. A graph follows one strategy throughout."""
