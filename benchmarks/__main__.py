"""Runs the named benchmarks, or by default those in `PERFORMANCE_BENCHMARKS`.

Usage: python -m benchmarks [NAME ...]

The name "simulations" selects those that measure the accuracy of the statistics.
"""

import subprocess
import sys

PERFORMANCE_BENCHMARKS = (
    "overhead",
    "long_replies",
    "concurrency",
    "limiter_simulation",
    "bill",
    "scaling",
    "breadth",
    "named_benchmarks",
    "pander_import",
    "report",
    "answer_reading",
)
OPTIONAL_BENCHMARKS = ("transcripts", "local", "local_throughput", "ray_overhead")
SIMULATIONS = ("intervals", "wordings", "conversations", "decisions", "gate")


def main(arguments: list[str]) -> None:
    valid_names = (*PERFORMANCE_BENCHMARKS, *OPTIONAL_BENCHMARKS, *SIMULATIONS, "simulations")
    for name in arguments:
        if name not in valid_names:
            sys.exit(f'Benchmark "{name}" is unknown. Choose from: {", ".join(valid_names)}.')
    for name in arguments or PERFORMANCE_BENCHMARKS:
        for module in SIMULATIONS if name == "simulations" else (name,):
            subprocess.run([sys.executable, "-m", f"benchmarks.{module}"], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
