"""Every setting, in one place: from Python, then the environment, then a TOML file."""

import difflib
import os
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from scrubjay.errors import InputError
from scrubjay.method import PRESETS, Method
from scrubjay.text import read_text

MAX_SETTINGS_BYTES = 1_000_000
_PREFIX = "SCRUBJAY_"

Names = Annotated[list[str], NoDecode]  # a list, or one string with commas
Model = Any  # a name on the Hugging Face Hub, a folder, or an object that fills the role
Share = Annotated[float, Field(ge=0, le=1)]  # of the picture's width or height
Polygon = Annotated[list[tuple[Share, Share]], Field(min_length=3)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=_PREFIX, env_nested_delimiter="__", env_ignore_empty=True, frozen=True
    )

    settings: Path | None = None  # the TOML file; never searched for, as it can name code to run
    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("scrubjay"))
    model_cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("scrubjay"))

    profile: Literal["auto", "cpu", "gpu-small", "gpu"] = "auto"
    device: str = Field(default="auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    threads: int | None = Field(default=None, ge=1)
    model: Annotated[Model, NoDecode] = None  # for both the vision and the text role
    vision_model: Annotated[Model, NoDecode] = None
    text_model: Annotated[Model, NoDecode] = None
    image_embedding_model: Annotated[Model, NoDecode] = None
    text_embedding_model: Annotated[Model, NoDecode] = None
    relevance_model: Annotated[Model, NoDecode] = None
    reader_model: Annotated[Model, NoDecode] = None
    entailment_model: Annotated[Model, NoDecode] = None
    vqa_model: Annotated[Model, NoDecode] = None
    speech_model: Annotated[Model, NoDecode] = None
    ocr_model: Annotated[Model, NoDecode] = None
    detection_model: Annotated[Model, NoDecode] = None
    tracking_model: Annotated[Model, NoDecode] = None
    ranker_adapter: Path | None = None  # from `scrubjay train-ranker`
    # For a role that is filled by a server. Each key goes to its own server alone.
    api_key: SecretStr | None = None
    vision_api_key: SecretStr | None = None
    text_api_key: SecretStr | None = None
    timeout_s: float = Field(default=120.0, gt=0)
    retries: int = Field(default=2, ge=0)
    context_tokens: int | None = Field(default=None, ge=2048)  # None asks the model's server
    max_steps: int | None = Field(default=None, ge=0, le=100)  # None for the model's own
    strategy: Literal["auto", "small", "agent", "published"] = "auto"
    planner: Literal["auto", "rules", "model"] = "auto"

    language: str | None = None  # of the speech; None detects it
    hints: Names = []  # names and jargon that the speech may hold
    subtitles: bool | Path = Field(default=True, union_mode="left_to_right")  # or the file to use
    captions: bool = False  # for files; streams are captioned unless the captioner is off

    tools: Names = []  # Python files that define more tools
    without: Names = []  # tools to switch off
    preset: str = "default"
    switches: dict[str, Any] = {}  # changes to the preset
    cache: bool = True

    retention_hours: float = Field(default=72.0, gt=0)  # of each stream
    retention_gb: float = Field(default=20.0, gt=0)
    camera_certificate: Path | None = None  # a PEM file to trust, beside the system's roots
    zones: dict[str, dict[str, Polygon]] = {}  # by a stream's or a file's name, then by their own

    token: SecretStr | None = None  # the secret that the server requires of each request
    tracing: bool = False  # send each run, with its transcripts and frames, to LangSmith
    archive: str | None = None  # a shared folder or object store of published indexes
    chroma_url: str | None = Field(default=None, pattern=r"^https?://")

    def __init__(self, **values: Any) -> None:
        _check_environment()
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(describe(error, "setting")) from None

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], *args: Any, **sources: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        given, environment = sources["init_settings"], sources["env_settings"]
        path = given().get("settings") or os.environ.get(f"{_PREFIX}SETTINGS")
        from_file = _read_file(Path(path).expanduser()) if path else {}
        return given, environment, InitSettingsSource(settings_cls, from_file)

    @model_validator(mode="before")
    @classmethod
    def _known(cls, values: dict[str, Any]) -> dict[str, Any]:
        for name in values:
            require_known(name, cls.model_fields, "setting")
        return values

    @model_validator(mode="after")
    def _sound_method(self) -> "Settings":
        require_known(self.preset, PRESETS, "preset")
        for name in self.switches:
            require_known(name, Method.model_fields, "switch")
        _ = self.method
        return self

    @field_validator("hints", "tools", "without", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        items = re.split(r"[,;\n]", value) if isinstance(value, str) else value
        if not isinstance(items, list | tuple):
            return items
        return [str(item).strip() for item in items if str(item).strip()]

    @field_validator(
        "profile", "device", "strategy", "planner", "preset", "language", mode="before"
    )
    @classmethod
    def _lower(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("home", "model_cache", "ranker_adapter", "camera_certificate")
    @classmethod
    def _expand(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @field_validator("archive", mode="before")
    @classmethod
    def _folder_or_address(cls, value: Any) -> Any:
        return (
            value if not value or "://" in str(value) else str(Path(value).expanduser().absolute())
        )

    @field_validator("model", "vision_model", "text_model", "chroma_url", mode="before")
    @classmethod
    def _without_secrets(cls, value: Any) -> Any:
        """An address is recorded in indexes and reports."""
        if isinstance(value, str) and re.match(r"(?i)https?://[^#]*[@?]", value):
            raise InputError(
                "A server's address cannot hold a password or a query. "
                "Give a model server's key in api_key."
            )
        return value

    @property
    def method(self) -> Method:
        trained = {"scorer": "vlm"} if self.ranker_adapter else {}
        routed = {} if self.strategy == "auto" else {"routing": self.strategy != "published"}
        return Method.model_validate(
            PRESETS[self.preset].model_dump() | trained | self.switches | routed
        )

    def but(self, **changes: Any) -> "Settings":
        """A copy with some settings changed."""
        return Settings(**dict(self) | changes)


def require_known(name: str, known: Collection[str], kind: str) -> None:
    if name not in known:
        close = difflib.get_close_matches(name.lower(), known, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
        raise InputError(f"There is no {kind} named {name!r}. {hint}")


def describe(error: ValidationError, kind: str) -> str:
    """The first thing that pydantic refused, in one line."""
    first = error.errors()[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return str(cause)
    name = ".".join(map(str, first["loc"]))
    if first["type"] == "missing":
        return f"The {kind} {name!r} is missing."
    given = "that" if name.endswith(("_key", "token")) else repr(first["input"])
    return f"The {kind} {name!r} cannot be {given}. {first['msg']}."


def _check_environment() -> None:
    known = [_PREFIX + name.upper() for name in Settings.model_fields]
    for variable in os.environ:
        name = variable.upper().partition("__")[0]
        # Users may have variables of their own under the prefix, so only a near miss is an error.
        close = name.startswith(_PREFIX) and difflib.get_close_matches(name, known, 1, cutoff=0.9)
        if close and name not in known:
            raise InputError(f"There is no setting named {variable}. Did you mean {close[0]}?")


def _read_file(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(read_text(path, max_bytes=MAX_SETTINGS_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Write each line as name = "value", '
            "with Windows paths in single quotes."
        ) from None
    values = {name.strip().lower().replace("-", "_"): value for name, value in table.items()}
    if len(values) < len(table):
        raise InputError(f"{path} gives one setting twice, in different spellings.")

    def beside(value: Any) -> str:
        return str(path.absolute().parent / Path(str(value)).expanduser())

    for name, value in values.items():
        if name == "tools":
            values[name] = [
                beside(item) for item in (value if isinstance(value, list) else [value])
            ]
        elif "://" not in str(value) and (
            name in ("home", "model_cache", "ranker_adapter", "archive", "camera_certificate")
            or (name.endswith("model") and Path(beside(value)).exists())
        ):
            values[name] = beside(value)
    return values
