"""Failures that a user can act on. Each message names the cause and what to try."""


class ScrubjayError(Exception):
    """The command prints these without a traceback."""


class InputError(ScrubjayError, ValueError):
    """A question, time, suite or setting cannot be used as given."""


class MediaError(ScrubjayError):
    """A video, stream or subtitle file cannot be read."""


class ModelError(ScrubjayError):
    """A model cannot be fetched, loaded or reached."""


class ReplyError(ModelError):
    """A model was reached, but its reply to this prompt cannot be used."""


class LimitError(ModelError):
    """A prompt is past a limit of the model's server. One within its `limits` may succeed."""


class OutOfMemory(LimitError):
    def __init__(self, *_: object) -> None:
        super().__init__(
            "The GPU is out of memory. Close what else is using it, or set a smaller `model`, a "
            "lower context_tokens, profile = 'gpu-small' or device = 'cpu'."
        )


class StoreError(ScrubjayError):
    """An index cannot be read or written."""
