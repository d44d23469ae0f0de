"""How fast files load, how the time grows, how long the window could wait, and the memory it takes."""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np

from costfit_gui.files.tables import read_table

ROWS = 1_000_000
ROWS_AT_ONCE = 10_000
LONGEST_GAP_MS = 100
OTHER_KINDS = {
    "decimal commas": lambda row, x, y: f"{row};{x:.4f};{y:.2f}".replace(".", ","),
    "dates, words and gaps": lambda row, x, y: (
        f"{np.datetime64(row, 'm')},{'합격' if x > 0 else '불합격'},{'' if row % 50 == 0 else y}"
    ),
    "quoted money and names": lambda row, x, y: f'"person {row}","${abs(x) * 1e4:,.2f}",{y:.3f}',
}


def write(path: Path, rows: int, line: Callable[[int, float, float], str]) -> Path:
    random = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        file.write("a;b;c\n" if ";" in line(1, 1.0, 1.0) else "a,b,c\n")
        for start in range(0, rows, ROWS_AT_ONCE):
            pairs = enumerate(random.normal(size=(ROWS_AT_ONCE, 2)).tolist(), start)
            file.writelines(line(row, x, y) + "\n" for row, (x, y) in pairs)
    return path


def clean(row: int, x: float, y: float) -> str:
    return f"{x:.6f},{y:.6f},{x + y:.6f}"


def best_seconds(work: Callable[[], object]) -> float:
    """The processor's time, so that other programs do not change the ratios."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def watched(path: Path) -> tuple[float, float]:
    """The seconds that a load takes, and the longest gap between its checkpoints in milliseconds."""
    stamps = [time.process_time()]
    read_table(path, checkpoint=lambda: stamps.append(time.process_time()))
    stamps.append(time.process_time())
    return stamps[-1] - stamps[0], 1e3 * max(later - earlier for earlier, later in pairwise(stamps))


def peak_megabytes(path: Path) -> float:
    tracemalloc.start()
    read_table(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def report(name: str, value: float, limit: float) -> bool:
    print(f"{name}: {value:.2f} (at most {limit}){'' if value <= limit else '  MISSED'}")
    return value <= limit


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        small = write(Path(folder, "small.csv"), ROWS // 10, clean)
        large = write(Path(folder, "large.csv"), ROWS, clean)
        ours = best_seconds(lambda: read_table(large))
        numpys = best_seconds(lambda: np.loadtxt(large, delimiter=",", skiprows=1))
        print(f"A million clean rows load in {ours:.2f} s")
        met = [
            report("Time against numpy.loadtxt", ours / numpys, 3),
            report("Time for ten times the rows", ours / best_seconds(lambda: read_table(small)), 12),
            report("Longest gap between checkpoints, ms", watched(large)[1], LONGEST_GAP_MS),
            report("Peak memory of the reader, MB", peak_megabytes(large), 150),
        ]
        for kind, line in OTHER_KINDS.items():
            seconds, gap = watched(write(large, ROWS, line))
            met.append(
                report(f"A million rows of {kind} in {seconds:.1f} s; longest gap, ms", gap, LONGEST_GAP_MS)
            )
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
