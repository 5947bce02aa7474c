"""Every command on an input and on one about ten times as large, to show any that grows faster than its job."""

from dataclasses import replace

from benchmarks.goals import YES_OR_NO
from benchmarks.inputs import puzzle_file
from benchmarks.markdown import cost, row, start_table, times
from benchmarks.measure import OUT, Bench, Command
from benchmarks.workloads import ERNIE

QUESTIONS = [
    "rank --top 10",
    "rank --format json",
    "draft",
    "supersets 1,2,3,4,6,9",
    "subsets 5,7,8,10,13,17",
    "diff 5,7,8,10,13,17 1,2,3,4,6,9",
    "common 5,7,8,10,13,17 1,2,3,4,6,9",
    "union 5,7,8,10,13,17 1,2,3,4,6,9",
    "similar 5,7,8,10,13,17 --top 10",
    "complements 5,7,8,10,13,17 --top 10",
    "frontier",
    "cover",
    "hands --reach 1944 --with 7",
    "hands --quota 2:1-6",
    "sql 'SELECT * FROM targets ORDER BY hands LIMIT 5'",
    "sql 'SELECT sum(deals) FROM hands WHERE reaches(hand, 1944)'",
    "sql 'SELECT hand FROM pairs WHERE target = 9973'",
    "sql 'SELECT count(*) FROM pairs'",
]


def _lines(bench: Bench, scale: int) -> dict[tuple[str, str], str]:
    """Each command line at scale 1 or 10, by its label and that of its two inputs."""
    rules = replace(ERNIE, pool="1-17" if scale == 1 else "1-24")
    dataset = bench.prepare(f"dataset-{scale}", f"reachmap enumerate {rules.flags}")
    shards = [bench.prepare(f"shard-{at}-{scale}", f"reachmap enumerate {rules.flags} --shard {at}/2") for at in (1, 2)]
    other = bench.prepare(f"other-{scale}", f"reachmap enumerate {replace(rules, use='any', high=7999).flags}")
    study = f"study-{scale}.toml"
    keys = f'pool = "{rules.pool}"\nhand = {rules.hand}\ntargets = "{rules.low}-{rules.high}"\n'
    (bench.scratch / study).write_text(f'format = 1\ntitle = "A pool"\n\n[rules]\n{keys}')
    puzzles, answers = (puzzle_file(bench, 20_000 * scale, has_answers=has) for has in (False, True))
    countdown = "25 50 75 100 3 6 --study countdown"
    long_answer = "(" * 50 * scale + "1+2" + ")" * 50 * scale
    hands, rows = "12,376 and 134,596 hands", "20,000 and 200,000 rows"
    return {
        ("enumerate", hands): f"enumerate {rules.flags} --out {OUT}",
        ("enumerate --dry-run", hands): f"enumerate {rules.flags} --dry-run --out {OUT}",
        ("merge", hands): f"merge {' '.join(shards)} --out {OUT}",
        ("verify", hands): f"verify {dataset}",
        ("analyze", hands): f"analyze {study} --root {OUT}",
        ("report, on existing tables", hands): f"report {dataset}",
        **{(f"query {question}", hands): f"query {dataset} {question}" for question in QUESTIONS},
        ("compare", hands): f"compare {dataset} {other}",
        ("compare --by hand", hands): f"compare {dataset} {other} --by hand",
        ("solve --targets", "90 and 900 targets"): f"solve {countdown} --targets 100-{99 + 90 * scale}",
        ("solve --all", "10 and 100 solutions"): f"solve 2 3 5 7 8 9 --target 24 --all --limit {10 * scale}",
        ("solve --file", rows): f"solve --file {puzzles} --format csv",
        ("check", "50 and 500 brackets"): f"check 1 2 --target 3 --answer '{long_answer}'",
        ("check --file", rows): f"check --file {answers} --format csv",
        ("puzzles countdown", "100 and 1,000 puzzles"): f"puzzles countdown --count {100 * scale} --seed 1 --out {OUT}",
        ("digits --first", "100 and 1,000 terms"): f"digits --first {100 * scale}",
        ("rendezvous --random", "3 and 30 troopers"): f"rendezvous --random {3 * scale} --seed {bench.seed}",
        ("grid --generate", "one size"): f"grid --generate --seed {bench.seed} --out {OUT}",
        ("studies", "one size"): "studies",
    }


def every_command(bench: Bench) -> None:
    start_table("Every command, small and large", "command", "inputs", "small", "peak", "large", "peak", "growth")
    small_lines, large_lines = _lines(bench, 1), _lines(bench, 10)
    for (label, inputs), line in small_lines.items():
        statuses = YES_OR_NO if label.startswith(("solve", "check", "compare")) else (0,)
        small, large = bench.alternate(
            *(Command(f"reachmap {at}", statuses) for at in (line, large_lines[label, inputs]))
        )
        row(f"`{label}`", inputs, *cost(small), *cost(large), times(large.seconds / small.seconds))
