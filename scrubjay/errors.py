"""Failures that a user can act on. Each message names the cause and what to try."""


class ScrubjayError(Exception):
    """The command prints these without a traceback."""


class InputError(ScrubjayError, ValueError):
    """A question, time, suite or setting cannot be used as given."""


class MediaError(ScrubjayError):
    """A video, stream or subtitle file cannot be read."""


class ModelError(ScrubjayError):
    """A model cannot be fetched, loaded or reached."""


class StoreError(ScrubjayError):
    """An index cannot be read or written."""
