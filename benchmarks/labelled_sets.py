"""What the bundled model is measured on: one part to choose by, and one to report."""

import csv
import json
import re
from pathlib import Path
from typing import Any

from recipes.bundled.sources import germeval, is_held_out, table

Labelled = list[tuple[str, bool]]


def austrotox(data: Path) -> list[dict[str, Any]]:
    with (data / "research/austrotox/german.jsonl").open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def forums(data: Path, choosing: bool) -> dict[str, Labelled]:
    """By name, which says the language and the label."""

    def half(rows: Labelled) -> Labelled:
        return [row for row in rows if row[0].strip() and is_held_out(row[0], 50) == choosing]

    def read(name: str, text: str, label: str) -> Labelled:
        return [(row[text], float(row[label]) > 0) for row in table(data / "research" / name)]

    return {
        "Unhealthy Comments (English), hostile": read(
            f"unhealthy-comments/{'val' if choosing else 'test'}.csv", "comment", "hostile"
        ),
        "Reddit (English), removed": half(
            read("reddit-removals/comments.csv", "body", "moderated")
        ),
        "AustroTox (German), offensive": half(
            [(row["Comment"], bool(row["Label"])) for row in austrotox(data)]
        ),
        "RP-Crowd-3 (German), abusive": half(read("rp-mod/RP-Crowd-3-folds.csv", "text", "label")),
    }


def tweets(data: Path, choosing: bool) -> Labelled:
    """GermEval's test set, or the tenth of its training set that the recipe holds out."""
    rows = germeval(data / "open/germeval2018" / ("train.tsv" if choosing else "test.tsv"))
    return [(r.text, r.labels["toxic"] > 0) for r in rows if not choosing or is_held_out(r.text)]


def wordings() -> list[dict[str, str]]:
    """Model-written cases of the faults that moderation tools are known for."""
    rows = table(
        Path(__file__).parent / "cases/wordings.tsv", delimiter="\t", quoting=csv.QUOTE_NONE
    )
    for row in rows:  # invisible characters are spelt out in the file
        row["text"] = re.sub(r"\\u(\w{4})", lambda code: chr(int(code[1], 16)), row["text"])
    return rows
