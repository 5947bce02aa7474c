"""The sections in which each command has a time, and perhaps a memory, to stay within."""

from dataclasses import dataclass

from benchmarks.inputs import puzzle_file
from benchmarks.kernel import ernie_dataset, race
from benchmarks.markdown import cost, duration, row, size, start_table, times, verdict
from benchmarks.measure import CHECKOUT, OUT, Bench, Command
from benchmarks.workloads import COUNTDOWN, ERNIE, Workload

YES_OR_NO = (0, 1)


@dataclass(frozen=True)
class Goal:
    job: str
    arguments: str
    seconds: float
    peak_bytes: float | None = None
    statuses: tuple[int, ...] = (0,)


def _table(bench: Bench, title: str, goals: list[Goal]) -> None:
    start_table(title, "job", "arguments", "time", "peak", "goal", "met")
    for goal in goals:
        command = Command(f"reachmap {goal.arguments}", goal.statuses, timeout_seconds=max(60, 3 * goal.seconds))
        [ours] = bench.alternate(command)
        is_met = ours.seconds <= goal.seconds and (goal.peak_bytes is None or ours.peak_bytes <= goal.peak_bytes)
        wanted = duration(goal.seconds) + (f", {size(goal.peak_bytes)}" if goal.peak_bytes else "")
        row(goal.job, f"`{goal.arguments}`", *cost(ours), wanted, verdict(is_met))


def games(bench: Bench) -> None:
    too_large = f"enumerate --pool 1-300x6 --hand 6 --targets 101-999 --out {OUT}"
    with_powers = "--ops add,sub,mul,div,concat,pow,neg"
    others = "sqrt,root,factorial,double-factorial,subfactorial,gamma,decimal,repeating,percent,square"
    every_operator = f"{with_powers},{others} --max-value 10^6"
    goals = [
        Goal("a Countdown game", "solve 25 50 75 100 3 6 --target 952 --study countdown", 0.010),
        Goal(
            "an unsolvable one, with its hint",
            "solve 6 7 25 50 75 100 --target 839 --study countdown",
            0.050,
            None,
            (1,),
        ),
        Goal("all 1820 hands of the 24 game", f"enumerate twenty-four --out {OUT}", 0.015),
        Goal("the four fours key", "solve 4 4 4 4 --study four-fours --targets 0-100", 1, None, YES_OR_NO),
        Goal("the six sixes key", "solve 6 6 6 6 6 6 --study six-sixes --targets 0-100", 3, 2e9, YES_OR_NO),
        Goal("seven fours, to 2017", "solve 4x7 --study fewest-fours", 0.8),
        Goal("four fours with every operator, to 10,000", f"solve 4x4 {every_operator} --targets 0-10000", 2),
        Goal("1 to 9 in order, to 11,111", f"solve 1-9 --order fixed {with_powers} --targets 0-11111", 2, None, (1,)),
        Goal("refusing a job that cannot fit", too_large, 1, None, (2,)),
    ]
    _table(bench, "Games", goals)
    natural, rational = bench.alternate(ERNIE.ours(), ERNIE.ours("--numbers rational"))
    ratio = rational.seconds / natural.seconds
    job = f"ernie with fractions: {times(ratio)} its natural time"
    row(job, f"`enumerate {ERNIE.flags} --numbers rational`", *cost(rational), "15x", verdict(ratio <= 15))


def queries(bench: Bench) -> None:
    questions = {
        "the best hands": "rank --top 10",
        "the whole ranking": "rank",
        "the draft": "draft",
        "supersets": "supersets 1,2,3,4,6,9",
        "subsets": "subsets 11,14,15,17,20,24",
        "a difference": "diff 1,2,3,4,6,9 11,14,15,17,20,24 12,13,16,19,22,23",
        "a filter": "hands --reach 1314,1944 --miss 1293 --without 24",
    }
    dataset = ernie_dataset(bench)
    best, second = "11,14,15,17,20,24", "11,14,17,18,22,23"
    goals = [
        *(Goal(job, f"query {dataset} {rest}", 0.25) for job, rest in questions.items()),
        Goal("common targets", f"query {dataset} common {best} {second}", 0.1),
        Goal("a union", f"query {dataset} union {best} {second}", 0.1),
        Goal("the most similar hands", f"query {dataset} similar {best} --top 10", 0.1),
        Goal("the best partners", f"query {dataset} complements {best} --top 10", 0.1),
        Goal("the frontier", f"query {dataset} frontier", 2),
        Goal("a cover", f"query {dataset} cover", 2),
    ]
    _table(bench, "Queries on ernie", goals)
    natural, rational = (
        bench.prepare(f"countdown-{numbers}", f"reachmap enumerate countdown --numbers {numbers}")
        for numbers in ("natural", "rational")
    )
    _table(bench, "Comparing", [Goal("Countdown with fractions", f"compare {natural} {rational}", 0.2, None, (1,))])


def puzzle_sets(bench: Bench) -> None:
    draw = f"puzzles --pool 1-100x4 --hand 4 --targets 1-100 --count 500000 --seed {bench.seed} --out {OUT}"
    countdown = f"puzzles countdown --seed {bench.seed} --out {OUT}"
    puzzles, answers = (puzzle_file(bench, 1_000_000, has_answers=has_answers) for has_answers in (False, True))
    goals = [
        Goal("drawing 500,000 puzzles", draw, 10),
        Goal("10,000 Countdown puzzles", f"{countdown} --count 10000", 1),
        Goal("1825 that need two tiles", f"{countdown} --count 1825 --fewest-tiles 2", 1),
        Goal("a year of five a day", f"{countdown} --count 1825 --levels 5 --minimal-solutions 1 --distinct-hands", 1),
        Goal("solving a million rows", f"solve --file {puzzles} --format csv", 5, None, YES_OR_NO),
        Goal("checking a million rows", f"check --file {answers} --format csv", 2, None, (1,)),
    ]
    _table(bench, "Puzzle sets", goals)


def measures(bench: Bench) -> None:
    columns = [
        "pool",
        "hand",
        "use",
        "targets",
        "baseline, yes or no",
        "all five measures",
        "peak",
        "ratio",
        "goal",
        "met",
    ]
    start_table("Measures", *columns)
    others = [
        Workload("1-12", 6, "all", 1000, 9999),
        Workload("1-30x2", 5, "any", 1, 300),
        Workload("1-8x2", 7, "any", 1, 999),
    ]
    for game in [COUNTDOWN, *others]:
        baseline, ours = race(bench, game, game.ours("--measure all"))
        ratio = baseline.seconds / ours.seconds
        goal = ["1x", verdict(ratio >= 1)] if game == COUNTDOWN else ["", ""]
        rules = [f"`{game.pool}`", str(game.hand), game.use, f"{game.low}-{game.high}"]
        row(*rules, duration(baseline.seconds), *cost(ours), times(ratio), *goal)
    dataset = bench.prepare("measured", f"reachmap enumerate {COUNTDOWN.flags} --measure all")
    sums = "fewest_tiles, sum(solutions), sum(minimal_solutions), max(largest_step), avg(difficulty)"
    hand = "solve 25 50 75 100 3 6 --study countdown --measure all"
    goals = [
        Goal("all five, summed", f"query {dataset} sql 'SELECT {sums} FROM pairs GROUP BY 1'", 1),
        Goal("the ten hardest", f"query {dataset} sql 'SELECT * FROM pairs ORDER BY difficulty DESC LIMIT 10'", 1),
        Goal("one puzzle", f"{hand} --target 952", 0.010),
        Goal("one hand", hand, 0.1, None, YES_OR_NO),
    ]
    _table(bench, "Measures of Countdown", goals)


def riddles(bench: Bench) -> None:
    (bench.scratch / "killer-queen.toml").write_bytes((CHECKOUT / "data/studies/killer-queen.toml").read_bytes())
    goals = [
        Goal("1,000 numbers with no repair", "digits --first 1000", 1),
        Goal("proving Killer Queen unique", "grid killer-queen.toml", 0.050),
        Goal("making a grid puzzle", f"grid --generate --seed {bench.seed} --out {OUT}", 1),
    ]
    _table(bench, "Riddles", goals)


def records(bench: Bench) -> None:
    goals = [
        Goal("168 million hands", f"enumerate large-tiles --out {OUT}", 3 * 60),
        Goal("1.6 billion hands", f"enumerate hundred --out {OUT}", 20 * 60, 2e9),
    ]
    _table(bench, "Record runs", goals)
