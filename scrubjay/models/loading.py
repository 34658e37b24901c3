"""What every model's loading shares."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from scrubjay.errors import ModelError, ScrubjayError

# One lock serves all torch models, because transformers changes torch's global state while it
# builds one.
LOADING = threading.RLock()


@contextmanager
def explained_load(name: str, role: str) -> Iterator[None]:
    try:
        yield
    except ScrubjayError:
        raise
    except Exception as error:  # each loader has errors of its own, with no common base
        raise ModelError(
            f"Cannot load {name} as the {role} model: {str(error).strip()[:300]}. Check that it "
            f"is whole and of the right kind, and that model_cache can be written, or change "
            f"{role}_model."
        ) from error
