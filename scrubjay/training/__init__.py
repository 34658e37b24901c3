"""Training the ranker's adapter on a user's own videos and suite."""

from scrubjay.training.run import Report, train_ranker

__all__ = ["Report", "train_ranker"]
