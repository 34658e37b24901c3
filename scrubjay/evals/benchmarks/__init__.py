"""Each file format, with its own scoring, time rules and prediction file."""

from scrubjay.evals.benchmarks import (
    longvideobench,
    lvbench,
    mlvu,
    native,
    ovo_bench,
    streamingbench,
    video_mme,
)

BENCHMARKS = [
    module.BENCHMARK
    for module in (video_mme, longvideobench, streamingbench, ovo_bench, mlvu, lvbench, native)
]
