from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from scrubjay.cli.terminal import (
    AsJson,
    ModelName,
    SettingsFile,
    load_settings,
    progress_bars,
    say,
    say_json,
)


def doctor(
    download: Annotated[
        bool, typer.Option("--download", help="Fetch all, for offline use.")
    ] = False,
    as_json: AsJson = False,
    model: ModelName = None,
    settings: SettingsFile = None,
) -> None:
    """Show the device, models and disk use, and run each model once."""
    from scrubjay.api.doctor import checks, machine

    chosen = load_settings(settings, model=model)
    here, done = machine(chosen), []
    tell = (lambda _: None) if as_json else say
    tell(
        f"Device     {here.device}, {here.precision}, {here.threads} threads; the {here.profile} profile"
    )
    tell(
        f"Indexes    {here.home}: {here.videos} videos, {_size(here.home_bytes)}; "
        f"{_size(here.free_bytes)} free"
    )
    tell(f"Converted  {here.model_cache}: {_size(here.model_cache_bytes)}\n")
    for check in checks(chosen, download=download):
        done.append(check)
        state = f"ok in {check.seconds:.1f} s" if check.state == "ok" else check.state
        size = _size(check.size_bytes) if check.size_bytes else ""
        tell(
            f"{check.role:<16} {state:<15} {size:>8}  {check.model}"
            + f"\n  {check.error}" * bool(check.error)
        )
    if any(check.state == "not downloaded" for check in done):
        tell("\nModels are fetched when first needed, or now with: scrubjay doctor --download")
    if as_json:
        say_json(asdict(here) | {"roles": [asdict(check) for check in done]})
    if any(check.error for check in done):
        raise typer.Exit(1)


def train_ranker(
    suite: Annotated[Path, typer.Argument(help="Questions on your videos, with their spans.")],
    out: Annotated[Path, typer.Option(help="The adapter's folder. A run there resumes.")] = Path(
        "ranker"
    ),
    video_root: Annotated[str | None, typer.Option(help="Default: the suite's folder.")] = None,
    teacher: Annotated[
        str | None,
        typer.Option(help="A vision model. Default: the embedding scorer and the spans."),
    ] = None,
    kind: Annotated[list[str] | None, typer.Option(help="Only this kind or group.")] = None,
    hold_out: Annotated[
        str | None, typer.Option(help="Test on this split. Default: 30% of scenes.")
    ] = None,
    steps: Annotated[int, typer.Option(min=1, help="Of four frames each.")] = 120,
    seed: int = 0,
    as_json: AsJson = False,
    settings: SettingsFile = None,
) -> None:
    """Train the vision model to rank frames, and test it on scenes left out."""
    from scrubjay import training

    with progress_bars() as bars:
        report = training.train_ranker(
            suite, out, video_root=video_root, teacher=teacher, kinds=kind or (), hold_out=hold_out,
            steps=steps, seed=seed, settings=load_settings(settings), progress=bars.update,
        )  # fmt: skip
    if as_json:
        return say_json(asdict(report))
    say(f"Trained on {report.pairs} pairs from {report.trained_questions} questions.")
    say(
        f"On {report.tested} questions from other scenes, the evidence beat the hardest wrong frame:"
    )
    for name, wins in (
        ("before", report.before),
        ("after", report.after),
        ("embedding", report.embedding),
    ):
        say(f"  {name:<10} {wins:>4}  {wins / report.tested:.0%}")
    return say(f"To use it, set ranker_adapter to {report.adapter}")


def _size(size_bytes: int) -> str:
    return f"{size_bytes / 1e9:.1f} GB" if size_bytes >= 1e9 else f"{size_bytes / 1e6:.0f} MB"
