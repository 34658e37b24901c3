"""How much the leading model may do and be shown, which depends on it and not on the machine."""

from typing import NamedTuple

from scrubjay.models.registry import Models
from scrubjay.models.replies import THINKING_TOKENS
from scrubjay.models.roles import Caller, limits_of

REPLY_TOKENS = 768
ONE_ROUND, ONE_GRID, THROUGH_EYES = 16, 9, 4  # frames


class Budget(NamedTuple):
    steps: int
    frames: int  # for the whole question
    context_tokens: int
    reply_tokens: int  # of the context, with any thinking
    image_tokens: int
    max_images: int  # in one prompt; 0 if another model looks for it
    calls_tools: bool

    @classmethod
    def of(cls, models: Models) -> "Budget":
        """As things stand: a server's refusal can lower it."""
        card, settings = models.card(models.leading_role), models.settings
        limits = limits_of(leader := models.leader)
        context = settings.context_tokens or card.context_tokens
        context = min(context, limits.context_tokens or context)
        return cls(
            steps=card.steps if settings.max_steps is None else settings.max_steps,
            frames=card.frames,
            context_tokens=context,
            reply_tokens=min(
                REPLY_TOKENS + THINKING_TOKENS * limits.thinks, context // (5 - 2 * limits.thinks)
            ),
            image_tokens=card.image_tokens,
            max_images=card.frames if limits.max_images is None else limits.max_images,
            calls_tools=limits.calls_tools and isinstance(leader, Caller),
        )

    @property
    def apart(self) -> int:
        """How many frames one prompt can hold as pictures of their own."""
        room = (self.context_tokens - self.reply_tokens) * 2 // 3
        return min(room // self.image_tokens, self.max_images)

    @property
    def is_tiled(self) -> bool:
        return self.max_images > 0 and self.apart < THROUGH_EYES

    @property
    def at_once(self) -> int:
        """The most frames that one prompt shows."""
        return ONE_GRID if self.is_tiled else self.apart or self.frames

    @property
    def one_round(self) -> int:
        return min(ONE_ROUND if self.max_images else THROUGH_EYES, self.at_once)

    @property
    def page_characters(self) -> int:
        """About a quarter of the context."""
        return self.context_tokens * 3 // 4
