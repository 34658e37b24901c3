"""Work that is cached an item at a time, but is quicker in batches."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)
Result = TypeVar("Result")


def in_advance(
    items: Sequence[Item], size: int, work: Callable[[Sequence[Item]], Sequence[Result]]
) -> Callable[[Item], Result]:
    """Gives one item's result. The first that is asked for is worked out with those after it."""
    done: dict[Item, Result] = {}

    def result(item: Item) -> Result:
        if item not in done:
            batch = items[items.index(item) :][:size]
            done.update(zip(batch, work(batch), strict=True))
        return done[item]

    return result
