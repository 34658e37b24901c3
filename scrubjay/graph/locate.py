"""The node that narrows a video to the span that the question names."""

from scrubjay.graph.state import AskState, Context, Update
from scrubjay.strategies.locating import NOWHERE, narrowed


def locate(state: AskState, context: Context) -> Update:
    asked, plan, several = state["asked"], state["planned"].plan, state["multi_video"]
    if several and several.answer:  # search has answered, so no tool has anything to do
        return {"plan": plan, "span": list(NOWHERE), "anchor": []}
    with context.view(asked) as view:
        plan, span, anchor, notes = narrowed(asked, plan, state["turn"], view, context.models)
    asked = asked.model_copy(update={"notes": asked.notes + notes})
    return {"asked": asked, "plan": plan, "span": list(span), "anchor": anchor}
