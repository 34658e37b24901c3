"""One file a prompt. A variable left out is an error, not a blank."""

from functools import cache
from typing import Any


def render(name: str, **values: Any) -> str:
    return _environment().get_template(f"{name}.j2").render(values)


@cache
def _environment() -> Any:
    import jinja2

    from scrubjay.clock import format_time, format_wall

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("scrubjay", "prompts"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["clock"] = format_time
    environment.filters["wall"] = format_wall
    return environment
