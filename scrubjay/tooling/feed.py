"""What a tool is given while it observes a video."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrubjay.index.view import View
from scrubjay.models.registry import Models
from scrubjay.records import Frame, Record, Sound
from scrubjay.settings import Settings

if TYPE_CHECKING:
    from scrubjay.media.decode import Look


class Feed(ABC):
    """A tool's input, in time order, from where its track left off.

    Whenever the tool asks for more, what it has yielded and its `state` may be saved together,
    and after a crash it starts again from there.
    """

    models: Models
    settings: Settings
    path: Path | None  # None for a stream
    start_s: float  # where this run begins
    until_s: float  # and how far it is needed; input may stop soon after
    state: dict[str, Any]  # JSON values and arrays
    hold_s: float | None = None  # set while input from this time on is still being worked on

    @property
    def live(self) -> bool:
        return self.path is None

    def frames(self) -> Iterator[Frame]:
        """Each frame that differs from the one before."""
        for record in self.records():
            yield self.frame(record.start_s)

    def records(self) -> Iterator[Record]:
        """Each record of the track that the tool reads."""
        return (item for item in self._follow(None) if isinstance(item, Record))

    def steps(self, step_s: float) -> Iterator[tuple[float, Record]]:
        """At a fixed rate, the time and the latest record of the track that the tool reads."""
        return (item for item in self._follow(step_s) if isinstance(item, tuple))

    def frame(self, time_s: float) -> Frame:
        return self.view.frame(time_s)

    @property
    @abstractmethod
    def view(self) -> View:
        """The index up to where this tool has got."""

    @property
    @abstractmethod
    def end_s(self) -> float:
        """Where the input ended, once it has."""

    @abstractmethod
    def looks(self) -> Iterator["Look"]:
        """The decoder's pictures, for a tool that reads "picture"."""

    @abstractmethod
    def sounds(self) -> Iterator[Sound]:
        """The audio, in pieces that follow each other unless there is a hole, for "sound"."""

    @abstractmethod
    def advance(self, time_s: float) -> None:
        """For a tool that reads none of its input: it has yielded all that starts before this."""

    @abstractmethod
    def proceed(self) -> bool:
        """Waits while more urgent work runs. False once the result is no longer wanted."""

    @abstractmethod
    def _follow(self, step_s: float | None) -> Iterator[Record | tuple[float, Record]]: ...
