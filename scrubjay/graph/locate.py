"""The node that narrows a video to the span that the question names."""

from scrubjay.graph.state import AskState, Context, Update
from scrubjay.strategies.locating import narrowed


def locate(state: AskState, context: Context) -> Update:
    asked, plan = state["asked"], state["planned"].plan
    with context.view(asked) as view:
        plan, span, anchor = narrowed(asked, plan, state["turn"], view, context.models)
    return {"plan": plan, "span": list(span), "anchor": anchor}
