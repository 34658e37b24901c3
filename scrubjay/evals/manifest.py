"""What a run needs to be repeated: its settings, its models' revisions and its versions."""

import hashlib
import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from scrubjay.evals.suite import Suite
from scrubjay.models.hub import revision
from scrubjay.models.registry import ROLES, Models
from scrubjay.tooling.base import Tool

_PACKAGES = (
    "scrubjay", "torch", "transformers", "faster-whisper", "ctranslate2", "rapidocr",
    "onnxruntime", "av", "langgraph",
)  # fmt: skip
_SHAPING = {
    "device",
    "planner",
    "language",
    "hints",
    "captions",
    "without",
    "preset",
    "cache",
    "strategy",
    "max_steps",
    "context_tokens",
}


def recipe(suite: Suite, models: Models, tools: list[Tool], **more: Any) -> dict[str, Any]:
    """All that shapes the answers. A run resumes only under the same."""
    settings = models.settings
    code = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.[pj][y2]")):
        code.update(path.read_bytes())
    described = {
        "suite_sha256": hashlib.sha256(suite.path.read_bytes()).hexdigest(),
        "code_sha256": code.hexdigest(),
        "settings": settings.model_dump(mode="json", include=_SHAPING),
        "method": settings.method.model_dump(mode="json"),
        "models": {role: models.name(role) for role in ROLES},
        "ranker": models.grader_name,
        "tools": {tool.name: tool.version for tool in tools},
        **more,
    }
    return json.loads(json.dumps(described))


def manifest(suite: Suite, models: Models, shaping: dict[str, Any]) -> dict[str, Any]:
    return {
        "suite": str(suite.path),
        "benchmark": suite.benchmark.name,
        "recipe": shaping,
        "revisions": {name: revision(name) for name in shaping["models"].values()},
        "versions": {"python": platform.python_version()} | {p: version(p) for p in _PACKAGES},
        "machine": {"platform": platform.platform(), "threads": models.threads},
        "broken": suite.broken,
    }
