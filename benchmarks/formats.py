"""What reading and writing cost beside scoring, in every format, at two sizes.

The file job runs in a process of its own with one real result replayed, which leaves only its
reading, journal and writing on the clock.
"""

import gzip
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

import comity
from benchmarks.common import arguments, print_table, run, seconds, untuned_comments
from comity.files.writers import writer_for

_JOB = """
import sys, time
from pathlib import Path
import comity
from comity.files.table import open_table
from comity.scoring.file_job import FileJob

source, output, clock = map(Path, sys.argv[1:])
moderator = comity.load()
result = moderator.score("You idiot, what a stupid remark.")
start = time.perf_counter()
with open_table(source) as table:
    FileJob(moderator, table, scorer=lambda comments: (result for _ in comments)).write(output)
clock.write_text(str(time.perf_counter() - start))
"""
_PAIRS = [
    *((ending, ending) for ending in ("csv", "tsv", "jsonl", "json", "parquet", "xlsx")),
    ("csv.gz", "html"),
    ("xml", "jsonl"),
]


def write_input(path: Path, texts: list[str]) -> Path:
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(write_input(path.with_suffix(""), texts).read_bytes()))
    elif path.suffix == ".xml":
        comments = "".join(
            ("</item><item><title>Article</title>" if number % 50 == 49 else "")
            + f"<wp:comment><wp:comment_id>{number}</wp:comment_id>"
            f"<wp:comment_content>{escape(escape(text))}</wp:comment_content></wp:comment>"
            for number, text in enumerate(texts)
        )
        path.write_text(
            '<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>'
            f"<item><title>Article</title>{comments}</item></channel></rss>",
            encoding="utf-8",
        )
    else:
        records = ({"id": str(number), "text": text} for number, text in enumerate(texts))
        writer_for(path)(path, ["id", "text"], records)
    return path


def measures(real: list[str], rows: int, folder: Path) -> Iterator[tuple[str, ...]]:
    moderator = comity.load()
    scoring = rows * seconds(lambda: list(moderator.score_many(real[:2000]))) / 2000
    for source, output in _PAIRS:
        times, memory = [], []
        for count in (rows // 10, rows):
            file = write_input(folder / f"in.{source}", list(islice(cycle(real), count)))
            cost = run(sys.executable, "-c", _JOB, file, folder / f"out.{output}", folder / "clock")
            times.append(float((folder / "clock").read_text()))
            memory.append(f"{cost.megabytes:.0f} MB")
        growth = f"{times[1] / times[0]:.1f}×"
        yield f"{source} to {output}", f"{times[1] / scoring:.1%}", growth, " / ".join(memory)


if __name__ == "__main__":
    options = arguments(__doc__, rows=100_000)
    sizes = f"{options.rows // 10:,} / {options.rows:,} rows"
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            ["Formats", "Against scoring", "Time for ten times the rows", f"Memory, {sizes}"],
            measures(
                [text for text in untuned_comments(options.data) if text.isprintable()],
                options.rows,
                Path(scratch),
            ),
        )
