"""What every benchmark needs: arguments, clocks, real comments and a table to print."""

import argparse
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import psutil

from comity.parallel import allowed_cores
from recipes.bundled.sources import table

COMITY = str(Path(sys.executable).with_name("comity"))
# What a long run keeps in order to resume.
WORK = Path(__file__).parents[1] / "build/benchmarks"


def arguments(description: str | None, **options: int | bool) -> argparse.Namespace:
    """--data, and for each of `options` a number, or a flag where its default is False."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="see docs/benchmarks.md")
    for name, default in options.items():
        if default is False:
            parser.add_argument(f"--{name}", action="store_true")
        else:
            parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default}")
    parsed = parser.parse_args()
    print(f"{allowed_cores()} cores, {platform.machine()}, Python {platform.python_version()}")
    return parsed


def table_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield f"| {' | '.join(header)} |\n|{'---|' * len(header)}"
    for row in rows:
        yield f"| {' | '.join(map(str, row))} |"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, each row as soon as it is measured."""
    print()
    for line in table_lines(header, rows):
        print(line, flush=True)


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run(*command: object, show: bool = False) -> Cost:
    """A command's wall time and the peak of its resident memory, sampled 50 times a second."""
    start, peak = time.perf_counter(), 0
    sink = None if show else subprocess.DEVNULL
    with psutil.Popen(list(map(str, command)), stdout=sink, stderr=sink) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(time.perf_counter() - start, peak / 1e6)


def news_comments(data: Path) -> list[str]:
    """The 2,000 SemEval test comments."""
    return [row["text"] for row in table(data / "open/toxic-spans/tsd_test.csv")]


def untuned_comments(data: Path) -> list[str]:
    """Distinct English and German newspaper comments that no part of Comity was fitted to."""
    english = table(data / "research/unhealthy-comments/test.csv")
    german = table(data / "research/rp-mod/RP-Mod-folds.csv")
    pairs = zip(english, german, strict=False)
    texts = (text for en, de in pairs for text in (en["comment"], de["text"]))
    return list(dict.fromkeys(text for text in texts if text.strip()))


def short_comments(data: Path, count: int) -> list[str]:
    """Their sentences of up to 40 characters, repeated. Comity remembers no results."""
    sentences = (s for text in untuned_comments(data) for s in re.split(r"(?<=[.!?])\s+", text))
    return list(islice(cycle(dict.fromkeys(s for s in sentences if 8 <= len(s) <= 40)), count))
