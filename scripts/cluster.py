#!/usr/bin/env python3
"""Run `reachmap enumerate` as shards on a Dask cluster.

Every argument that is not listed here goes to `reachmap enumerate`: a study, rules, --keep.

examples:
  cluster.py countdown --out runs/countdown
  cluster.py hundred --out runs/hundred --scheduler tcp://head:8786
"""

import argparse
import json
import math
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from distributed import Client, KilledWorker, LocalCluster, as_completed, get_worker

# A shard's files travel as one Dask result, so this bounds what a worker and the driver hold of them.
SHARD_BYTES = 100_000_000

# With several shards for each slot, a slow or lost worker holds up little.
SHARDS_PER_SLOT = 4


def run(*command: str | Path) -> str:
    """A command's output. Its error message becomes the exception's."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip().removeprefix("error: ") or f"{command[0]} ended with {done.returncode}")
    return done.stdout


@dataclass(frozen=True)
class Job:
    """What a worker needs in order to make any shard."""

    reachmap: str
    arguments: list[str]
    threads: int
    memory: str | None
    # The text of each study file that the arguments name, since a worker may not have the file.
    studies: dict[str, bytes]

    def make_shard(self, shard: str, shared_out: Path | None) -> dict[str, bytes]:
        """On a worker: write a shard to the shared folder or, if there is none, return its files by name."""
        worker = get_worker()
        worker_memory = worker.memory_manager.memory_limit
        memory = self.memory or (worker_memory and str(worker_memory * 3 // 4 // worker.state.nthreads))
        limits = ["--threads", str(self.threads), *(["--memory", memory] if memory else [])]
        with tempfile.TemporaryDirectory(dir=worker.local_directory) as scratch:
            arguments = [self.unpack_study(argument, Path(scratch)) for argument in self.arguments]
            own_out = Path(scratch, "out")
            run(self.reachmap, "enumerate", *arguments, *limits, "--shard", shard, "--out", shared_out or own_out)
            return {str(file.relative_to(own_out)): file.read_bytes() for file in own_out.rglob("*.*")}

    def unpack_study(self, argument: str, folder: Path) -> str:
        """The argument, pointing at a copy in `folder` if it names a study file."""
        name = study_file(argument)
        if name not in self.studies:
            return argument
        copy = folder / Path(name).name
        copy.write_bytes(self.studies[name])
        return str(copy) + argument.removeprefix(name)

    def enumerate_here(self, *flags: str | Path) -> str:
        """On the driver: the same job, with further flags."""
        memory = ["--memory", self.memory] if self.memory else []
        return run(self.reachmap, "enumerate", *self.arguments, "--threads", str(self.threads), *memory, *flags)


def study_file(argument: str) -> str:
    """The FILE of `FILE.toml` or `FILE.toml:SET`; empty for any other argument."""
    stem, suffix, _ = argument.rpartition(".toml")
    return stem + suffix


def is_complete(out: Path) -> bool:
    try:
        return json.loads((out / "manifest.json").read_text())["complete"] is True
    except (OSError, ValueError, KeyError):
        return False


def connect(scheduler: str | None, workers: int | None) -> Client:
    if scheduler:
        return Client(scheduler)
    on_loopback = "127.0.0.1:0"
    cluster = LocalCluster(
        host="127.0.0.1",
        n_workers=workers,
        threads_per_worker=1,
        dashboard_address=on_loopback,
        worker_dashboard_address=on_loopback,
        scheduler_kwargs={"dashboard": False},
    )
    return Client(cluster)


def save_shard(folder: Path, files: dict[str, bytes]) -> None:
    """Save a shard's files, so that the folder appears whole or not at all."""
    partial = folder.with_suffix(".partial")
    for name, content in files.items():
        if not (partial / name).resolve().is_relative_to(partial.resolve()):
            raise RuntimeError(f"a worker sent {name}, which is no file of a dataset")
        (partial / name).parent.mkdir(parents=True, exist_ok=True)
        (partial / name).write_bytes(content)
    partial.rename(folder)


def run_shards(client: Client, job: Job, shards: dict[str, Path], shared_out: Path | None, retries: int) -> None:
    """Have Dask make each shard. Those that are not written to a shared folder are saved as they arrive."""
    shard_of = {
        client.submit(job.make_shard, shard, shared_out, retries=retries, pure=False): shard for shard in shards
    }
    for done, future in enumerate(as_completed(list(shard_of)), start=1):
        shard = shard_of.pop(future)
        files = future.result()
        future.release()
        if not shared_out:
            save_shard(shards[shard], files)
        if sys.stderr.isatty():
            print(f"shard {shard} is done: {done} of {len(shards)}", file=sys.stderr)


def enumerate_on_cluster(options: argparse.Namespace, job: Job) -> str:
    """Make the dataset, and return the row that `reachmap enumerate` prints for it."""
    out: Path = options.out.resolve()
    force = ["--force"] if "--force" in job.arguments else []
    last_flags = ["--out", str(out), "--format", options.format]
    [estimate] = json.loads(job.enumerate_here("--dry-run", "--out", out, "--format", "json"))
    if is_complete(out) and not force:
        return job.enumerate_here(*last_flags)

    with connect(options.scheduler, options.workers) as client:
        client.wait_for_workers(options.workers or 1)
        slots = sum(client.nthreads().values())
        wanted = options.shards or max(slots * SHARDS_PER_SLOT, math.ceil(estimate["disk_bytes"] / SHARD_BYTES))
        count = min(wanted, estimate["files"])
        arrivals = out.with_name(out.name + ".shards")
        shards = {f"{number}/{count}": arrivals / f"{number}-of-{count}" for number in range(1, count + 1)}

        if options.shared_disk or not options.scheduler:
            run_shards(client, job, shards, out, options.retries)
            if not is_complete(out):
                raise RuntimeError(f"the workers' files are not in {out}; leave out --shared-disk")
            return job.enumerate_here(*last_flags)

        arrived = [shard for shard, folder in shards.items() if folder.exists()]
        for shard in arrived:
            job.enumerate_here("--shard", shard, "--out", shards[shard])
        run_shards(
            client, job, {shard: shards[shard] for shard in shards if shard not in arrived}, None, options.retries
        )

    row = run(job.reachmap, "merge", *shards.values(), *last_flags, *force)
    for folder in shards.values():
        shutil.rmtree(folder)
    if not any(arrivals.iterdir()):
        arrivals.rmdir()
    return row


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("use 1 or more")
    return int(text)


def default_binary() -> str:
    built = Path(__file__).resolve().parents[1] / "target/release/reachmap"
    return str(built) if built.is_file() and not shutil.which("reachmap") else "reachmap"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="the dataset's folder, on this machine")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler (default: a local cluster on loopback)")
    add("--shared-disk", action="store_true", help="the workers see DIR too, so nothing need be brought home")
    add("--workers", type=positive, metavar="N", help="workers to start (default: one a core) or to wait for")
    add("--shards", type=positive, metavar="N", help="shards to make (default: four a worker thread, 100 MB at most)")
    add("--retries", type=int, default=3, metavar="N", help="further tries for a shard that fails (default: 3)")
    add("--threads", type=positive, default=1, metavar="N", help="threads for each shard (default: 1)")
    add("--memory", metavar="SIZE", help="memory for each shard (default: its share of the worker's)")
    add("--format", choices=["table", "csv", "json"], default="table", help="how to print the totals")
    add("--reachmap", default=default_binary(), metavar="PATH", help="the binary, here and on the workers")
    options, arguments = parser.parse_known_args()
    try:
        studies = {name: Path(name).read_bytes() for name in map(study_file, arguments) if name}
        job = Job(options.reachmap, arguments, options.threads, options.memory, studies)
        print(enumerate_on_cluster(options, job), end="")
    except (RuntimeError, OSError, ValueError, KilledWorker) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
