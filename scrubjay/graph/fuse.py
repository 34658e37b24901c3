"""The node that keeps the relevant evidence, as deep as urgency allows and the budget fits."""

from langgraph.config import get_stream_writer

from scrubjay.graph.state import AskState, Context, Update
from scrubjay.index.citations import cite
from scrubjay.strategies.urgency import by_urgency

EARLY_CITATIONS = 3


def fuse(state: AskState, context: Context) -> Update:
    asked, plan = state["asked"], state["plan"]
    replaced = {name for tool in context.consulted if tool.narrows for name in tool.after}
    evidence = [
        item
        for tool in context.consulted
        if tool.name not in replaced
        for item in state["found"].get(tool.name, [])
        if item.score > 0 or item.frame_s is not None
    ]
    with context.view(asked) as view:
        evidence, fusion = by_urgency(evidence, asked, plan, view, context.method, context.models)
        evidence = [
            item if item.frame_s is None else item.but(frame_uri=view.link(item.frame_s))
            for item in sorted(context.strategy.fit(evidence, plan), key=lambda e: e.start_s)
        ]
    # A reader can start on these while the answer is being worked out.
    likeliest = sorted(evidence, key=lambda item: -item.score)[:EARLY_CITATIONS]
    cited = cite(likeliest, asked.video, context.index(asked))
    get_stream_writer()({"citations": [citation.model_dump() for citation in cited]})
    return {"evidence": evidence, "fusion": fusion}
