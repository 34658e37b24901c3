from pathlib import Path
from typing import Annotated

import typer

from scrubjay.cli.terminal import SettingsFile, complain, load_settings
from scrubjay.extras import require

AllowUrls = Annotated[bool, typer.Option("--allow-urls", help="Let callers name web addresses.")]


def serve(
    folders: Annotated[
        list[Path] | None, typer.Argument(help="It opens only files under these.")
    ] = None,
    host: Annotated[str, typer.Option(help="Any other address needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8765,
    allow_urls: AllowUrls = False,
    settings: SettingsFile = None,
) -> None:
    """Serve the web page and its HTTP interface."""
    require("fastapi", "serve")
    require("uvicorn", "serve")
    from scrubjay.api.access import Access
    from scrubjay.server import app

    access = Access(folders or [], load_settings(settings), urls=allow_urls)
    if not folders:
        complain("No folder was given, so the page shows only uploads and streams.")
    app.serve(access, host, port, lambda link: complain(f"Serving at {link}"))


def mcp(
    folders: Annotated[
        list[Path] | None, typer.Argument(help="If given, only files under these.")
    ] = None,
    allow_urls: AllowUrls = False,
    settings: SettingsFile = None,
) -> None:
    """Give an agent Scrubjay's tools, over MCP on standard input and output."""
    require("mcp", "mcp")
    from scrubjay.agents.mcp import build_server
    from scrubjay.api.access import Access

    build_server(Access(folders or None, load_settings(settings), urls=allow_urls)).run()
