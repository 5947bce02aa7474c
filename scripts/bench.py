"""Times the release binary and the Python package, beside the baseline and the project's goals, and prints Markdown.

    make bench                                 every section but `records`
    make bench ARGS="workloads threads"        some of them
    make bench ARGS="drawn --seed 7"           workloads that nobody has tuned for

It exits 1 if a command fails or its totals differ from the baseline's. A missed goal is only reported.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import commands, estimates, goals, kernel, markdown, package
from benchmarks.measure import CHECKOUT, Bench, BenchError

SECTIONS: dict[str, Callable[[Bench], None]] = {
    "workloads": kernel.five_workloads,
    "rules": kernel.changed_rules,
    "threads": kernel.threads,
    "floor": kernel.floor,
    "analyze": kernel.analyze,
    "drawn": kernel.drawn,
    "scale": kernel.scale,
    "estimates": estimates.estimates,
    "games": goals.games,
    "queries": goals.queries,
    "measures": goals.measures,
    "puzzles": goals.puzzle_sets,
    "riddles": goals.riddles,
    "commands": commands.every_command,
    "python": package.section,
    "records": goals.records,
}

ON_REQUEST = {"records"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=1, help="decides the drawn workloads and the input files")
    parser.add_argument("--draws", type=int, default=6, help="the number of drawn workloads (default 6)")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each command; slow ones get fewer (default 3)")
    binary = os.environ.get("REACHMAP", CHECKOUT / "target/release/reachmap")
    parser.add_argument("--binary", type=Path, default=binary, help="default: $REACHMAP, or the release build")
    arguments = parser.parse_args()
    for unknown in set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section `{unknown}`; use {', '.join(SECTIONS)}")
    if min(arguments.rounds, arguments.draws) < 1:
        parser.error("--rounds and --draws must be 1 or more")
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is missing; run `cargo build --release`")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    # Beside the build and not in /tmp, which may be memory: writing is part of what is timed.
    target = CHECKOUT / "target"
    target.mkdir(exist_ok=True)
    print(markdown.preamble(arguments.rounds), flush=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=target) as scratch:
        bench = Bench(arguments.binary.resolve(), Path(scratch), arguments.rounds, arguments.seed, arguments.draws)
        for name in arguments.sections or [name for name in SECTIONS if name not in ON_REQUEST]:
            try:
                SECTIONS[name](bench)
            except BenchError as error:
                bench.faults.append(f"section {name}: {error}")
    for fault in bench.faults:
        print(f"error: {fault}", file=sys.stderr)
    return 1 if bench.faults else 0


if __name__ == "__main__":
    sys.exit(main())
