"""Prints the seconds that it takes to compress a dataset's bitmaps and write them durably, and nothing else.

It is a process of its own because a runner that held the bitmaps would raise every later peak of memory.
"""

import json
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa  # type: ignore[import-untyped]

# The level at which reachmap compresses bitmaps, from the one place that sets it.
WRITER = Path(__file__).resolve().parents[2] / "crates/enumerator/src/dataset/sealed.rs"
[ZSTD_LEVEL] = map(int, re.findall(r"const BITMAPS_ZSTD_LEVEL: i32 = (-?\d+);", WRITER.read_text()))


def main(dataset: Path, out: Path) -> None:
    parts = {
        path.name: [batch["bitmap"].buffers()[1] for batch in pa.ipc.open_file(path).read_all().to_batches()]
        for path in dataset.glob("bitmaps/*.arrow")
    }

    def write(name: str) -> None:
        codec = pa.Codec("zstd", ZSTD_LEVEL)
        with (out / name).open("wb", buffering=0) as file:
            for bitmaps in parts[name]:
                file.write(codec.compress(bitmaps))
            os.fsync(file.fileno())

    out.mkdir()
    start = time.perf_counter()
    # Twice as many threads as cores, so that no core idles while a file is synced.
    with ThreadPoolExecutor(2 * (os.cpu_count() or 1)) as threads:
        list(threads.map(write, parts))
    seconds = time.perf_counter() - start
    raw = sum(bitmaps.size for part in parts.values() for bitmaps in part)
    print(json.dumps({"seconds": seconds, "raw": raw, "written": sum(path.stat().st_size for path in out.iterdir())}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
