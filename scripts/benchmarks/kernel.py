"""The sections that time `reachmap enumerate`, most of them against the baseline."""

import json
import shlex
import statistics
import sys
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path

from benchmarks import workloads
from benchmarks.markdown import cost, duration, has_avx2, row, size, start_table, times, verdict
from benchmarks.measure import OUT, Bench, BenchError, Command, Measurement
from benchmarks.workloads import COUNTDOWN, ERNIE, FOUR_TILES, SEVEN, TEN, WIDE, Workload, totals

# Each workload's least ratio to the baseline, and its most memory.
GOALS = {
    "ernie": (ERNIE, 30, 400e6),
    "countdown": (COUNTDOWN, 60, None),
    "wide": (WIDE, 120, None),
    "seven": (SEVEN, 1000, None),
    "ten": (TEN, 250, 1e9),
}

# A workload, its flags for another rule, and its least ratio to the baseline, which keeps the plain rules.
CHANGED_RULES = [
    *(("countdown", COUNTDOWN, f"--ops {','.join(ops)}", 25) for ops in combinations(["add", "sub", "mul", "div"], 3)),
    ("countdown", COUNTDOWN, "--ops add,mul", 25),
    ("countdown", COUNTDOWN, "--max-value 1000", 25),
    ("countdown", COUNTDOWN, "--max-value 100000", 25),
    ("countdown, from -999", replace(COUNTDOWN, low=-999), "--numbers integer", 10),
    ("countdown", COUNTDOWN, "--numbers rational", 8),
    ("countdown", COUNTDOWN, "--ops add,sub,mul,div,pow", 1),
    ("countdown", COUNTDOWN, "--ops add,sub,mul,div,square --max-value 100000", 0.3),
    ("four tiles", FOUR_TILES, "--numbers natural", 15),
    ("four tiles", FOUR_TILES, "--numbers rational", 6),
]

# The least ratio on any other workload that takes the baseline a second or more, by the tiles in a hand.
DRAWN_GOALS = {3: 15, 4: 15, 5: 20, 6: 30, 7: 50, 8: 50}


def ernie_dataset(bench: Bench) -> str:
    return bench.prepare("ernie", f"reachmap enumerate {ERNIE.flags}")


def race(bench: Bench, workload: Workload, *ours: Command) -> list[Measurement]:
    """Times the baseline and then `ours`. A run with other totals than the baseline's has failed."""
    baseline, *measured = bench.alternate(workload.baseline(), *ours)
    for at, (command, result) in enumerate(zip(ours, measured, strict=True)):
        if not (baseline.failed or result.failed) and totals(result) != totals(baseline):
            bench.faults.append(f"`{command.line}` gives {totals(result)}, but the baseline {totals(baseline)}")
            measured[at] = replace(result, seconds=float("nan"))
    return [baseline, *measured]


def five_workloads(bench: Bench) -> None:
    columns = ["workload", "vectors", "baseline", "its peak", "reachmap", "its peak", "ratio", "goal", "met"]
    start_table("Against the baseline", *columns)
    for name, (workload, least_ratio, most_bytes) in GOALS.items():
        levels = {"best": workload.ours()}
        if has_avx2():
            levels["AVX2"] = workload.ours(environment={"REACHMAP_SIMD": "avx2"})
        baseline, *measured = race(bench, workload, *levels.values())
        for level, ours in zip(levels, measured, strict=True):
            ratio = baseline.seconds / ours.seconds
            is_met = ratio >= least_ratio and (most_bytes is None or ours.peak_bytes <= most_bytes)
            wanted = f"{least_ratio}x" + (f", {size(most_bytes)}" if most_bytes else "")
            row(name, level, *cost(baseline), *cost(ours), times(ratio), wanted, verdict(is_met))


def changed_rules(bench: Bench) -> None:
    start_table("With a rule changed", "workload", "change", "reachmap", "its peak", "ratio", "goal", "met")
    baselines = {plain.pool: bench.alternate(plain.baseline())[0] for plain in (COUNTDOWN, FOUR_TILES)}
    for name, workload, change, goal in CHANGED_RULES:
        [ours] = bench.alternate(replace(workload.ours(change), timeout_seconds=60))
        ratio = baselines[workload.pool].seconds / ours.seconds
        row(name, f"`{change}`", *cost(ours), times(ratio), f"{goal}x", verdict(ratio >= goal))


def threads(bench: Bench) -> None:
    start_table("Two threads against one", "workload", "one thread", "two threads", "ratio", "goal", "met")
    for name, workload in [("ernie", ERNIE), ("wide", WIDE)]:
        one, two = bench.alternate(workload.ours("--threads 1"), workload.ours("--threads 2"))
        ratio = one.seconds / two.seconds
        row(name, duration(one.seconds), duration(two.seconds), times(ratio), "1.8x", verdict(ratio >= 1.8))


def floor(bench: Bench) -> None:
    columns = ["bitmaps", "compressed", "compressing and writing alone", "whole `enumerate`", "ratio"]
    start_table("The floor for ernie", *columns)
    script = Path(__file__).with_name("floor.py")
    command = Command(shlex.join([sys.executable, str(script), ernie_dataset(bench), OUT]))
    rounds = [(bench.run(command), bench.run(ERNIE.ours())) for _ in range(bench.rounds)]
    if any(run.failed for pair in rounds for run in pair):
        raise BenchError("a run failed")
    reports = [json.loads(alone.first_output) for alone, _ in rounds]
    alone = statistics.median(report["seconds"] for report in reports)
    whole = statistics.median(ours.seconds for _, ours in rounds)
    row(size(reports[0]["raw"]), size(reports[0]["written"]), duration(alone), duration(whole), times(whole / alone))


def analyze(bench: Bench) -> None:
    start_table("Every default study, from nothing", "`analyze`", "its peak", "goal: the baseline on ernie", "met")
    baseline, ours = bench.alternate(ERNIE.baseline(), Command(f"reachmap analyze --root {OUT}"))
    row(*cost(ours), duration(baseline.seconds), verdict(ours.seconds <= baseline.seconds))


def drawn(bench: Bench) -> None:
    domains = ["whole", "integer", "rational"]
    columns = ["pool", "hand", "use", "targets", "baseline", "reachmap", "its peak", "ratio", "goal", "met"]
    start_table(f"Workloads drawn from seed {bench.seed}", *columns, *domains)
    for workload in islice(workloads.draw(bench.seed), bench.draws):
        baseline, ours = race(bench, workload, workload.ours())
        ratio, goal = baseline.seconds / ours.seconds, DRAWN_GOALS[workload.hand]
        wider = [bench.run(replace(workload.ours(f"--numbers {domain}"), timeout_seconds=30)) for domain in domains]
        row(
            *[f"`{workload.pool}`", str(workload.hand), workload.use, f"{workload.low}-{workload.high}"],
            *[duration(baseline.seconds), *cost(ours), times(ratio)],
            *(["none", ""] if baseline.seconds < 1 else [f"{goal}x", verdict(ratio >= goal)]),
            *(times(run.seconds / ours.seconds) or "failed" for run in wider),
        )
    print("\nThe baseline has natural numbers only. The last columns are one run each, over reachmap's `natural` time.")


def scale(bench: Bench) -> None:
    start_table("Ninety times the hands, with `--keep summary`", "pool", "hands", "time", "peak", "time a hand")
    for pool in ["1-20x6", "1-30x6", "1-45x6"]:
        [ours] = bench.alternate(replace(WIDE, pool=pool).ours("--keep summary"))
        if ours.failed:
            raise BenchError(f"the pool {pool} failed")
        hands = totals(ours)["hands"]
        row(f"`{pool}`", f"{hands:,}", *cost(ours), duration(ours.seconds / hands))
