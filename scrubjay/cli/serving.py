from pathlib import Path
from typing import Annotated

import typer

from scrubjay.cli.terminal import ModelName, SettingsFile, complain, load_settings
from scrubjay.extras import require

AllowUrls = Annotated[bool, typer.Option("--allow-urls", help="Let callers name web addresses.")]
Streams = Annotated[
    list[str] | None,
    typer.Option("--stream", help="A stream to show. Repeat for each.", metavar="NAME"),
]


def serve(
    folders: Annotated[
        list[Path] | None, typer.Argument(help="It opens only files under these.")
    ] = None,
    streams: Streams = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8765,
    allow_urls: AllowUrls = False,
    model: ModelName = None,
    settings: SettingsFile = None,
) -> None:
    """Serve the web page and its HTTP interface."""
    require("fastapi", "serve")
    require("uvicorn", "serve")
    from scrubjay.api.access import Access
    from scrubjay.server import app

    chosen = load_settings(settings, model=model)
    access = Access(folders or [], chosen, streams=streams or (), urls=allow_urls, uploads=True)
    if not folders:
        complain("No folder was given, so the page shows only uploads and any --stream.")
    app.serve(access, host, port, lambda link: complain(f"Serving at {link}"))


def mcp(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(help="It opens files under these. Default: only what is indexed."),
    ] = None,
    streams: Streams = None,
    allow_urls: AllowUrls = False,
    model: ModelName = None,
    settings: SettingsFile = None,
) -> None:
    """Give an agent Scrubjay's tools, over MCP on standard input and output."""
    require("mcp", "mcp")
    from scrubjay.agents.mcp import build_server
    from scrubjay.api.access import Access

    chosen = load_settings(settings, model=model)
    build_server(Access(folders or None, chosen, streams=streams or (), urls=allow_urls)).run()
