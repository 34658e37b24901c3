"""Choosing the strategy, once for a graph."""

from collections.abc import Callable

from scrubjay.models.registry import Models
from scrubjay.strategies.agent import Agent
from scrubjay.strategies.protocol import Strategy
from scrubjay.strategies.published import Published
from scrubjay.strategies.small import Small

STRATEGIES: dict[str, Callable[[Models], Strategy]] = {
    "small": Small,
    "agent": Agent,
    "published": Published,
}


def strategy_name(models: Models) -> str:
    settings = models.settings
    if settings.strategy != "auto":
        return settings.strategy
    if not settings.method.routing:
        return "published"
    return "agent" if models.card(models.leading_role).capable else "small"


def choose_strategy(models: Models) -> Strategy:
    return STRATEGIES[strategy_name(models)](models)
