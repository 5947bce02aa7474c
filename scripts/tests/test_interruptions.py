"""Every writing command is killed, made to fail and raced. A result stays old or becomes new; a rerun ends it."""

import collections
import random
import re
import resource
import shlex
import shutil
import signal
import subprocess
import time

import pytest
from runs import contents, run, wait_until

OLD, NEW, RIVAL = (f"--pool 1-{top} --hand 3 --targets 1-{5 * top}" for top in (6, 7, 8))
STUDY = 'format = 1\n[rules]\npool = "1-{0}"\nhand = 3\ntargets = "1-{0}"\n[sets.a]\n[sets.b]\nhand = 2\n'
STUDY += '[tables.sizes]\nsets = ["a", "b"]\nsql = "SELECT count(*) AS hands FROM hands"\n'
PUZZLES = f"puzzles {OLD} --count 40 --out set --csv --worksheet --force"

# What makes the old result, the command that replaces it, and one that wants something else in the same place.
CASES = {
    "enumerate": (
        [f"enumerate {OLD} --out a", "report a"],
        f"enumerate {NEW} --keep counts --out a --force",
        f"enumerate {RIVAL} --out a --force",
    ),
    "repair": ([f"enumerate {OLD} --out a", "damage a/bitmaps/part-000000.arrow"], *[f"enumerate {OLD} --out a"] * 2),
    "merge": (
        [f"enumerate {OLD} --out a", "report a", f"enumerate {NEW} --out b"],
        "merge b --out a --force",
        f"enumerate {RIVAL} --out a --force",
    ),
    "report": ([f"enumerate {OLD} --out a"], "report a", f"enumerate {RIVAL} --out a --force"),
    "analyze": (["analyze 6/game.toml"], "analyze 7/game.toml", "analyze 8/game.toml"),
    "puzzles": ([PUZZLES], f"{PUZZLES} --seed 1 --test 0.5", f"{PUZZLES} --seed 2 --test 0.5"),
    "first puzzles": ([], *[f"puzzles {OLD} --count 40 --out set --csv --test 0.5 --seed {seed}" for seed in (1, 2)]),
    "output": (
        [f"enumerate {OLD} --out a", "query a rank --top 1 --output top.parquet"],
        "query a rank --output top.parquet",
        "query a rank --top 2 --output top.parquet",
    ),
    "grid": (
        ["grid --generate --rows 3 --out grid.toml"],
        *[f"grid --generate --rows 3 --out grid.toml --force --seed {seed}" for seed in (1, 2)],
    ),
}
RENAMING = ["rename", "renameat", "renameat2", "link", "linkat", "unlink", "unlinkat", "rmdir"]


def results(folder):
    """The visible files under a folder, grouped into those that belong together."""
    groups = collections.defaultdict(dict)
    for name, digest in contents(folder).items():
        if not re.search(r"(^|/)\.", name):
            groups[
                re.sub(
                    r"(bitmaps/|summaries/|manifest|tables/|report[./]|(?<=reports/)game).*|[^/]*$", "", name, count=1
                )
            ][name] = digest
    return groups


class Case:
    """A command, a folder for it to work in, and what the folder holds before and after an undisturbed run."""

    def __init__(self, reachmap, scratch, name):
        setup, *lines = CASES[name]
        self.reachmap, self.start, self.folder = reachmap, scratch / "start", scratch / "work"
        self.command, self.rival = ([reachmap, *shlex.split(line)] for line in lines)
        self.chance = random.Random(name)
        for top in "678":
            (self.start / top).mkdir(parents=True)
            (self.start / top / "game.toml").write_text(STUDY.format(top))
        for words in map(shlex.split, setup):
            if words[0] == "damage":
                (self.start / words[1]).write_text("damage")
            else:
                run(reachmap, *words, cwd=self.start)
        self.old = results(self.start)
        run(*self.rival, cwd=self.reset())
        self.rivals = results(self.folder)
        began = time.monotonic()
        run(*self.command, cwd=self.reset())
        self.seconds, self.new, self.finished = time.monotonic() - began, results(self.folder), contents(self.folder)

    def reset(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        return shutil.copytree(self.start, self.folder)

    def spawn(self, command, **options):
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.folder, **pipes, **options)

    def assert_old_or_new(self, fault):
        """No folder mixes the two, and a dataset that was whole still is. A rerun leaves what a calm run does."""
        for manifest in self.start.rglob("manifest.json") if self.command != self.rival else []:
            run(self.reachmap, "query", manifest.parent.relative_to(self.start), "rank", cwd=self.folder)
        for place, files in results(self.folder).items():
            assert files.items() <= self.old[place].items() or files.items() <= self.new[place].items(), (fault, place)
        run(*self.command, cwd=self.folder)
        assert contents(self.folder) == self.finished, fault


@pytest.fixture(scope="module", params=CASES)
def case(reachmap, tmp_path_factory, request):
    return Case(reachmap, tmp_path_factory.mktemp("case"), request.param)


@pytest.fixture(scope="module")
def strace():
    """The start of a command line that runs a program and tampers with its system calls."""
    if not shutil.which("strace") or subprocess.run(["strace", "-o/dev/null", "true"], capture_output=True).returncode:
        pytest.skip("this machine has no strace that works")
    return ["strace", "-f", "-qq"]


def test_a_kill_at_a_random_moment(case):
    for _ in range(6):
        case.reset()
        with case.spawn(case.command) as process:
            time.sleep(case.chance.uniform(0, case.seconds))
            process.kill()
        case.assert_old_or_new("kill")


def test_a_write_that_fails_leaves_the_old_result_whole(case):
    changed = [name for name, _ in case.finished.items() - contents(case.start).items()]
    run(*case.command, cwd=case.reset())
    largest = max((case.folder / name).stat().st_size for name in changed)
    for limit in 0, case.chance.randrange(largest), largest - 1:

        def limit_file_size(limit=limit):
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        assert "make room" in run(*case.command, cwd=case.reset(), status=2, preexec_fn=limit_file_size).stderr
        assert results(case.folder) == {place: files for place, files in case.old.items() if files}
        case.assert_old_or_new(limit)


@pytest.mark.parametrize("fault", ["signal=KILL", "error=EIO"])
def test_a_fault_between_two_renames(case, strace, fault):
    trace = run(*strace, f"-etrace={','.join('?' + call for call in RENAMING)}", *case.command, cwd=case.reset()).stderr
    calls = collections.Counter(re.findall(r"^(?:\[pid +\d+\] )?(\w+)\(", trace, re.MULTILINE))
    points = [(call, nth) for call, count in calls.items() for nth in range(1, count + 1)]
    assert points
    for call, nth in case.chance.sample(points, min(len(points), 12)):
        case.reset()
        command = [*strace, "-o/dev/null", f"-etrace={call}", f"-einject={call}:{fault}:when={nth}", *case.command]
        with case.spawn(command) as process:
            assert "panicked" not in process.stderr.read()
        case.assert_old_or_new((call, nth))


def test_a_race_ends_with_one_whole_result(case):
    for _ in range(6):
        case.reset()
        first, second = case.chance.sample([case.command, case.rival], 2)
        processes = [case.spawn(first)]
        time.sleep(case.chance.choice([0, case.chance.uniform(0, case.seconds)]))
        processes.append(case.spawn(second))
        errors = [process.communicate()[1] for process in processes]
        statuses = sorted(process.returncode for process in processes)
        assert statuses in ([0, 0], [0, 2]), errors
        assert statuses == [0, 2] or "--test" not in first or "--force" in first, "two seeds both took the folder"
        # A report that comes second describes the rival's dataset.
        if case.command[1] == "report":
            run(*case.rival, cwd=case.folder)
            run(case.reachmap, "verify", "a", cwd=case.folder)
            assert not any("from 1-6" in page.read_text() for page in case.folder.glob("a/report.*"))
            continue
        for place, files in results(case.folder).items():
            assert files in (case.new[place], case.rivals[place]), (place, errors)


@pytest.mark.parametrize(
    ("shards", "replaces"), [(["1/3", "2/3", "3/3"], False), (["1/3", "2/3", "3/3"], True), (["1/1", "1/1"], False)]
)
def test_runs_whose_locks_are_local_to_each_node_make_one_sound_dataset(reachmap, strace, tmp_path, shards, replaces):
    command = [reachmap, "enumerate", "--pool", "1-60", "--hand", "4", "--targets", "1-200", "--out"]
    run(*command, tmp_path / "calm")
    if replaces:
        run(reachmap, "enumerate", *OLD.split(), "--out", tmp_path / "out")
    unlocked = [*strace, "-o/dev/null", "-etrace=flock", "-einject=flock:retval=0", *command, tmp_path / "out"]
    processes = [
        subprocess.Popen([*unlocked, "--force", "--shard", shard], stdout=subprocess.DEVNULL) for shard in shards
    ]
    assert [process.wait() for process in processes] == [0] * len(shards)
    assert contents(tmp_path / "out") == contents(tmp_path / "calm")


@pytest.mark.parametrize("nth", range(1, 8))
def test_a_node_that_is_held_up_at_any_step_of_a_swap_keeps_the_new_dataset(reachmap, strace, tmp_path, nth):
    command = [reachmap, "enumerate", *NEW.split(), "--keep", "counts", "--force", "--out"]
    out = tmp_path / "out"
    run(*command, tmp_path / "calm")
    run(reachmap, "enumerate", *OLD.split(), "--out", out)
    shutil.copytree(tmp_path / "calm", out / ".reachmap-new")
    unlocked = [*strace, "-etrace=flock,?rename,renameat2", "-einject=flock:retval=0"]
    # Only the swap renames these.
    steps = [".reachmap-new", ".reachmap-swap", "bitmaps", "summaries"]
    steps += [f".reachmap-swap-2/{name}" for name in ("bitmaps", "summaries", "manifest.json")]
    held_up = [*unlocked, f"-einject=?rename,renameat2:delay_enter=700000:when={nth}", "-o", tmp_path / "trace"]
    held_up += [word for name in [".lock", *steps] for word in ("-P", out / name)]
    with subprocess.Popen([*held_up, *command, out], stdout=subprocess.DEVNULL) as late:
        wait_until(lambda: (tmp_path / "trace").exists() and (tmp_path / "trace").read_text().count("rename") >= nth)
        run(*unlocked, "-o/dev/null", *command, out)
        if nth == 1:
            # What a third node leaves, if it goes on writing after the swap.
            shutil.copytree(out / "bitmaps", out / ".reachmap-new/bitmaps")
    assert late.returncode == 0
    assert contents(out) == contents(tmp_path / "calm")
