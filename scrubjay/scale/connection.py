"""Joining a Ray cluster, or starting one that stays on this machine."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from scrubjay.errors import ScrubjayError
from scrubjay.extras import require

LOCAL = "local"


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Gives the `ray` module. A connection that the caller had already is used, and left open."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == LOCAL:
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # listen on loopback alone
    ray = require("ray", "ray")
    if ray.is_initialized():
        yield ray
        return
    if address != LOCAL and "://" not in address and not _is_a_node():
        raise ScrubjayError(
            "This machine is not in a Ray cluster, and Ray takes no work from outside one. To join "
            f"without taking work, run: ray start --address {address} --num-cpus 0 --num-gpus 0"
        )
    options = {"include_dashboard": False} if address == LOCAL else {}
    try:
        with without_reporting():
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **options)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise ScrubjayError(
            f"Cannot join the Ray cluster at {address}: {str(error).rstrip('.')}. Give 'local', or "
            "the HOST:PORT of the head of a cluster that this machine is in."
        ) from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _is_a_node() -> bool:
    """Ray looks for the same processes, but for a minute, and then blames the connection."""
    from ray._private.services import find_node_ids

    return bool(find_node_ids())


@contextmanager
def without_reporting() -> Iterator[None]:
    """Keeps a new head from starting its API server.

    With no dashboard that process only reports usage, and even with reporting off it asks the
    clouds' metadata services where it runs. Ray has no switch for that.
    """
    from ray._private.node import Node

    with patch.object(Node, "start_api_server"):
        yield
