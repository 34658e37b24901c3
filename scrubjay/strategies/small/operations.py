"""The answers that are worked out from where the evidence lies, by the plan's goal."""

from collections.abc import Callable

from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.small.absent import absent_or_present
from scrubjay.strategies.small.count import individuals, occurrences
from scrubjay.strategies.small.listing import listing
from scrubjay.strategies.small.order import order
from scrubjay.strategies.small.when import when
from scrubjay.strategies.small.words import told_count, told_time

_OPERATIONS: dict[str, Callable[[Case], Reply | None]] = {
    "order": order,
    "absent": absent_or_present,
    "present": absent_or_present,
    "occurrences": occurrences,
    "individuals": individuals,
    "time": lambda case: told_time(case) or when(case),
    "list": lambda case: None if case.options else listing(case),
}


def worked_out(case: Case) -> Reply | None:
    if (operation := _OPERATIONS.get(case.plan.goal)) is None:
        return None
    return (told_count(case) if case.plan.may_be_told else None) or operation(case)
