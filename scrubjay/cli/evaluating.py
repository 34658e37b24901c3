from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from scrubjay.cli.terminal import (
    AsJson,
    ModelName,
    Ray,
    SettingsFile,
    load_settings,
    progress_bars,
    say,
    say_json,
)

MAX_LISTED = 10


def evaluate(
    suite: Annotated[
        Path, typer.Argument(help="A suite or its folder, or a benchmark's own file.")
    ],
    out: Annotated[Path | None, typer.Option(help="The run's folder. A run there resumes.")] = None,
    video_root: Annotated[str | None, typer.Option(help="Default: the suite's folder.")] = None,
    preset: Annotated[str | None, typer.Option(help="A published method or a baseline.")] = None,
    without: Annotated[list[str] | None, typer.Option(help="A tool to switch off.")] = None,
    kind: Annotated[list[str] | None, typer.Option(help="Only this kind or group.")] = None,
    video: Annotated[list[str] | None, typer.Option(help="Only this video, by name.")] = None,
    split: Annotated[str | None, typer.Option(help="Only this split.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first so many.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="A random sample of this size.")] = None,
    seed: Annotated[int, typer.Option(help="For the sample.")] = 0,
    judge: Annotated[str | None, typer.Option(help="A text model to mark open tasks.")] = None,
    subtitles: Annotated[bool, typer.Option("--subtitles", help="Use Video-MME's own.")] = False,
    ray: Ray = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="For timings.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only check the suite.")] = False,
    as_json: AsJson = False,
    model: ModelName = None,
    settings: SettingsFile = None,
) -> None:
    """Run a suite of questions, and report accuracy, evidence and time."""
    from scrubjay import evals
    from scrubjay.evals import summary

    chosen = load_settings(settings, model=model, preset=preset, without=without)
    shared: dict[str, Any] = {
        "video_root": video_root, "settings": chosen.but(cache=False) if no_cache else chosen,
        "kinds": kind or (), "split": split, "limit": limit, "sample": sample, "seed": seed,
        "videos": video or (),
    }  # fmt: skip
    if dry_run:
        plan = evals.dry_run(suite, **shared)
        if as_json:
            return say_json(asdict(plan))
        hours = f"{plan.hours_to_index:.2f} hours to index"
        say(f"{plan.questions} questions on {plan.videos} videos; {hours}.")
        _list("missing videos", plan.missing, len(plan.missing))
        return _list("broken rows", plan.broken, len(plan.broken))

    with progress_bars() as bars:
        run = evals.evaluate(
            suite,
            out=out,
            judge=judge,
            subtitles=subtitles,
            ray=ray,
            progress=bars.of(f"Asking {suite.name}"),
            **shared,
        )
    figures = run.summary()
    if as_json:
        say_json(summary.as_json(figures) | {"folder": str(run.folder)})
    else:
        _show(figures)
        say(f"\nReport: {run.folder / 'report.html'}")
    if len(figures["failed"]) == figures["questions"]:
        raise typer.Exit(1)
    return None


def compare(
    first: Annotated[Path, typer.Argument(help="A run's folder.")],
    second: Path,
    options_only: Annotated[
        bool, typer.Option("--options-only", help="Leave out open questions.")
    ] = False,
    split: Annotated[str | None, typer.Option(help="Only this split.")] = None,
    kind: Annotated[list[str] | None, typer.Option(help="Only this kind or group.")] = None,
    as_json: AsJson = False,
) -> None:
    """Compare two runs' scores and times, on the questions that both scored."""
    from scrubjay import evals
    from scrubjay.evals import summary

    result = evals.compare(first, second, options_only=options_only, split=split, kinds=kind or ())
    if as_json:
        return say_json(summary.as_json(asdict(result)))
    change, low, high, size = result.difference
    one, other = result.sides
    is_marked = result.measure == "correct"
    for score, folder, better, side in (
        (result.first, first, result.only_first, one),
        (result.second, second, result.only_second, other),
    ):
        ahead = (
            f"{len(better)} right only here" if is_marked else f"ROUGE-1, higher on {len(better)}"
        )
        say(f"{score:6.1%}  {folder}  ({ahead})")
        if is_marked:
            say(f"        {_shares(side.outcomes)}")
        times = f"median {side.median_s:.2f} s, {side.total_s:.1f} s in all"
        say(f"        {side.preset} preset; {times}; cache {'on' if side.cache else 'off'}")
    say(f"{change:+6.1%}  on {size} questions; 95% interval {low:+.1%} to {high:+.1%}")
    if result.time_ratio is not None:
        say(
            f"On those questions, the second's median time is {result.time_ratio:.2f} times the first's."
        )
    say("\nModels:")
    for role in one.models | other.models:
        ours, theirs = (side.models.get(role, "none") for side in result.sides)
        say(f"  {role:<16} {ours}" + (" in both" if ours == theirs else f" against {theirs}"))
    return None


def _shares(outcomes: dict[str, int]) -> str:
    total = sum(outcomes.values())
    return ", ".join(f"{count} {name} ({count / total:.0%})" for name, count in outcomes.items())


def _show(figures: dict[str, Any]) -> None:
    overall = (
        "accuracy", "rouge_1", "first_citation_hit", "first_three_citations_hit",
        "evidence_recall", "declined_answerable", "declined_unanswerable",
    )  # fmt: skip
    headline = {name.replace("_", " "): figures[name] for name in overall if figures[name]}
    rouge = {f"rouge 1, {kind}": rate for kind, rate in figures["rouge_1_by_kind"].items()}
    tables = (figures["by_kind"], figures["by_group"], figures["by_split"], rouge, headline)
    for rates in filter(None, tables):
        for name, (value, low, high, size) in rates.items():
            say(f"{name:<28} {value:6.1%}  ({low:.0%} to {high:.0%}, of {size})")
        say("")
    if figures["accuracy"]:
        for name, counts in (*figures["outcomes_by_group"].items(), ("all", figures["outcomes"])):
            say(f"{name:<28} {_shares(counts)}")
        say("")
    if len(figures["official"]) > 1:
        say(", ".join(f"{name} {100 * value:.1f}" for name, value in figures["official"].items()))
    if figures["median_s"]:
        nodes = ", ".join(
            f"{node} {s:.2f}" for node, s in figures["mean_node_s"].items() if s >= 0.005
        )
        say(f"Median {figures['median_s']:.2f} s a question. Mean by node: {nodes}")
    if figures["not_scored"]:
        causes = "they have no answer, need --judge, or lack the `at` that the preset needs"
        say(f"{figures['not_scored']} not scored: {causes}.")
    _list("questions failed", [f"{id_}: {why}" for id_, why in figures["failed"].items()])
    _list("broken rows", figures["broken"])


def _list(label: str, items: list[str], most: int = MAX_LISTED) -> None:
    if items:
        say(f"{len(items)} {label}" + (f", the first {most}:" if len(items) > most else ":"))
        for item in items[:most]:
            say(f"  {item}")
