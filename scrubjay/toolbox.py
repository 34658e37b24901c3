"""The built-in tools and a user's, checked and put in running order."""

import hashlib
import inspect
import re
import sys
from collections.abc import Iterable
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib.metadata import EntryPoints, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from scrubjay.errors import InputError
from scrubjay.settings import Settings, require_known
from scrubjay.tooling.base import Tool
from scrubjay.tools.asr import Asr
from scrubjay.tools.captioner import Captioner
from scrubjay.tools.chapters import Chapters
from scrubjay.tools.detect import Detect
from scrubjay.tools.embedding import Embedding
from scrubjay.tools.events import Events
from scrubjay.tools.frames import Frames
from scrubjay.tools.ocr import Ocr
from scrubjay.tools.ranker import Ranker
from scrubjay.tools.sightings import Sightings
from scrubjay.tools.windows import Windows

BUILT_IN = (
    Frames,
    Embedding,
    Events,
    Asr,
    Ocr,
    Captioner,
    Ranker,
    Windows,
    Detect,
    Chapters,
    Sightings,
)
RESERVED = (
    "follow_up", "ensure_index", "decompose", "locate", "fuse", "answer", "look_again",
    "next_video", "think", "act", "source",
)  # fmt: skip
ENTRY_POINTS = "scrubjay.tools"
DECODED = ("picture", "sound")

Tools = Iterable[Tool | type[Tool]]


def assemble(settings: Settings, extra: Tools = ()) -> list[Tool]:
    """Each tool comes after those it runs after, and after the one whose track it reads."""
    from_files = [tool for name in settings.tools for tool in load_file(Path(name).expanduser())]
    tools: dict[str, Tool] = {}
    for given in (*BUILT_IN, *_installed(settings), *from_files, *extra):
        tool = given() if isinstance(given, type) else given
        _check(tool)
        tools[tool.name] = tool
    writers: dict[str, str] = {}
    for tool in (tool for tool in tools.values() if tool.observes):
        if (other := writers.setdefault(tool.track, tool.name)) != tool.name:
            raise InputError(f"The tools {other!r} and {tool.name!r} both write {tool.track!r}.")
    needs: dict[str, list[str]] = {}
    for tool in tools.values():
        for name in tool.after:
            require_known(name, tools, "tool")
        needs[tool.name] = list(tool.after)
        if tool.observes and tool.reads not in DECODED:
            require_known(tool.reads, writers, "track")
            needs[tool.name].append(writers[tool.reads])
    for name in settings.without:
        require_known(name, [*tools, *_entry_points().names], "tool")
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise InputError(f"These tools wait for each other: {', '.join(error.args[1])}.") from None
    return [tools[name] for name in order if name not in settings.without]


def observers(tools: Iterable[Tool], *, captions: bool, on_demand: bool = False) -> list[Tool]:
    """The tools that write tracks, less any whose input is switched off."""
    kept: list[Tool] = []
    for tool in tools:
        fed = tool.reads in DECODED or any(tool.reads == other.track for other in kept)
        is_wanted = captions if tool.name == Captioner.name else on_demand or not tool.on_demand
        if tool.observes and fed and is_wanted:
            kept.append(tool)
    return kept


def consulted(tools: Iterable[Tool], settings: Settings) -> list[Tool]:
    allowed = settings.method.tools
    return [tool for tool in tools if tool.gathers and (allowed is None or tool.name in allowed)]


def load_file(path: Path) -> list[Tool]:
    """Every `Tool` that a Python file defines, or holds an instance of."""
    name = "scrubjay_tools_" + hashlib.sha256(bytes(path.absolute())).hexdigest()[:12]
    spec = spec_from_file_location(name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise InputError(f"The tool file {path} is not a Python file that exists.")
    module = sys.modules[name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
        members = vars(module).values()
        tools = [member for member in members if isinstance(member, Tool)]
        tools += [
            kind()
            for kind in members
            if inspect.isclass(kind) and issubclass(kind, Tool) and kind.__module__ == name
            if hasattr(kind, "name") and not any(type(tool) is kind for tool in tools)
        ]
    except Exception as error:  # the file is the user's own code
        raise InputError(f"The tool file {path} failed: {type(error).__name__}: {error}") from error
    if not tools:
        raise InputError(f"{path} defines no subclass of scrubjay.Tool with a name.")
    return tools


def _installed(settings: Settings) -> list[Tool | type[Tool]]:
    """The tools that packages offer. One that is switched off is not even imported."""
    tools = []
    for point in sorted(_entry_points(), key=lambda point: point.name):
        try:
            if point.name not in settings.without:
                tools.append(point.load())
        except Exception as error:  # the package is someone else's code
            raise InputError(
                f"The plug-in {point.value} failed: {type(error).__name__}: {error}. "
                f"Uninstall it, or set without = [{point.name!r}]."
            ) from error
    return tools


@cache
def _entry_points() -> EntryPoints:
    return entry_points(group=ENTRY_POINTS)


def _check(tool: Tool) -> None:
    if not isinstance(tool, Tool):
        raise InputError(f"{tool!r} is not a scrubjay.Tool.")
    name = getattr(tool, "name", "")
    if not re.fullmatch(r"[a-zA-Z][\w-]*", name) or name in RESERVED:
        raise InputError(
            f"{type(tool).__name__} needs a name of letters, digits and underscores, other than "
            f"{', '.join(RESERVED)}."
        )
    if not (tool.observes or tool.gathers):
        raise InputError(f"The tool {name!r} needs an observe or a gather method.")
    if isinstance(tool.after, str):
        raise InputError(f"The tool {name!r} must give `after` as a list: [{tool.after!r}].")
