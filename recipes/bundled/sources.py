"""Reads the openly licensed data sets into one list of rows, without any test text."""

import ast
import csv
import html
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SPAN_TYPES = {
    "Insult": "insult",
    "Profane/Obscene": "profanity",
    "Threat": "threat",
    "Identity based Attack": "identity_attack",
}
# A row's labels speak of all of it, so longer rows are left out rather than cut.
_MOST_CHARACTERS = 800


@dataclass
class Row:
    """A text with what its source says of it."""

    text: str
    source: str
    language: str = "en"
    labels: dict[str, float] = field(default_factory=dict)
    # (start, end, share of raters); None where the source does not mark words.
    spans: list[tuple[int, int, float]] | None = None


def fingerprint(text: str) -> str:
    """What two copies of a text share, whatever their mentions, case and punctuation."""
    return re.sub(r"@\w+|\|LBR\||\W", "", text).lower()


def without_markup(text: str) -> str:
    """Tweets' mentions and links are no evidence in a forum."""
    return re.sub(r"@\w+|\|LBR\||http\S+|\[USER\]|\[?URL\]?|#|\bRT\b", "", text)


def is_held_out(text: str, percent: int = 10) -> bool:
    """A stable validation split that keeps copies of a text on one side."""
    return zlib.crc32(fingerprint(text).encode()) % 100 < percent


def table(path: Path, **options: Any) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **options))


def germeval(path: Path) -> list[Row]:
    columns = ["text", "coarse", "fine"]
    return [
        Row(
            row["text"],
            "germeval",
            "de",
            {
                "toxic": float(row["coarse"] == "OFFENSE"),
                "insult": float(row["fine"] == "INSULT"),
            },
        )
        for row in table(path, fieldnames=columns, delimiter="\t", quoting=csv.QUOTE_NONE)
    ]


def perspective(data: Path, *, held_out: bool) -> list[Row]:
    """One half of the comments that carry Perspective's own scores."""
    columns = {"toxicity": "TOXICITY@6", "severe_toxicity": "SEVERE_TOXICITY@2"}
    columns |= {name: name.upper() for name in SPAN_TYPES.values()}
    return [
        Row(
            row["comment_text"],
            "perspective",
            labels={a: float(row[c]) for a, c in columns.items()},
        )
        for row in table(data / "perspective-scores/wikipedia_2k.csv")
        if is_held_out(row["comment_text"], 50) == held_out
    ]


def _news_comments(data: Path) -> Iterator[Row]:
    """SemEval's agreed spans where they exist, averaged with each rater's own."""
    agreed = {
        row["text"]: json.loads(row["spans"]) for row in table(data / "toxic-spans/tsd_train.csv")
    }
    with (data / "toxic-spans/per_rater.jsonl").open(encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            text, raters = record["text"], record["raters"]
            share = (0.5 if text in agreed else 1.0) / len(raters)
            spans = [(offset, offset + 1, 0.5) for offset in agreed.get(text, [])]
            labels: dict[str, float] = defaultdict(float)
            for rater in raters:
                spans += [(span["start"], span["end"], share) for span in rater["spans"]]
                for kind in {span["type"] for span in rater["spans"]} & SPAN_TYPES.keys():
                    labels[SPAN_TYPES[kind]] += 1 / len(raters)
            yield Row(text, "news", labels=dict(labels), spans=spans)


def _unmarked_sentences(comments: list[Row]) -> Iterator[Row]:
    """Sentences that no rater marked: the nearest thing to civil news comments."""
    for comment in comments:
        if not comment.spans:
            continue
        for sentence in re.finditer(r"[^\s.!?][^.!?\n]{24,240}[.!?]+", comment.text):
            first, last = sentence.span()
            whole = not comment.text[:first].rstrip(" ")[-1:].strip(".!?\n")
            if whole and not any(start < last and end > first for start, end, _ in comment.spans):
                yield Row(sentence.group(), "sentences")


def _hatexplain(data: Path) -> Iterator[Row]:
    for name in ("val.csv", "test.csv"):
        for row in table(data / "hatexplain" / name):
            votes = ast.literal_eval(row["annotators"])["label"]  # 0 hate, 1 normal, 2 offensive
            words = [w for w in ast.literal_eval(row["post_tokens"]) if not w.startswith("<")]
            labels = {"toxic": 1 - votes.count(1) / len(votes), "hate": votes.count(0) / len(votes)}
            yield Row(" ".join(words), "hatexplain", labels=labels)


def _convabuse(data: Path) -> Iterator[Row]:
    votes = defaultdict(list)
    for row in table(data / "convabuse/ConvAbuseEMNLPfull.csv"):
        votes[row["user"]].append(any(row[f"is_abuse.-{level}"] == "1" for level in "123"))
    for text, abusive in votes.items():
        yield Row(text, "convabuse", labels={"toxic": sum(abusive) / len(abusive)})


def _classified(data: Path) -> Iterator[Row]:
    for row in table(data / "wikipedia/jigsaw_slice.csv", fieldnames=["text", "label"]):
        yield Row(row["text"].strip('" '), "jigsaw", labels={"toxic": float(row["label"])})
    for row in table(data / "wikipedia/talk_pages.csv"):
        yield Row(row["text"], "talk_pages", labels={"toxicity": float(row["api"])})
    for row in table(data / "surge/toxicity_en.csv"):
        yield Row(row["text"], "surge", labels={"toxic": float(row["is_toxic"] == "Toxic")})
    for row in table(data / "davidson/labeled_data.csv"):
        # Its "offensive" class over-flags African-American English, so it is left out.
        if row["class"] != "1":
            text = html.unescape(row["tweet"]).strip('!" ')
            yield Row(text, "davidson", labels={"toxic": float(row["class"] == "0")})
    for row in table(data / "edos/edos_labelled_aggregated.csv"):
        yield Row(row["text"], "edos", labels={"hate": float(row["label_sexist"] == "sexist")})
    for source, language, name in (
        ("dynahate", "en", "dynahate/dynahate.csv"),
        ("mhs", "en", "measuring-hate-speech/train_20692.csv"),
        ("gahd", "de", "gahd/gahd.csv"),
    ):
        for row in table(data / name):
            yield Row(row["text"], source, language, {"hate": float(row["label"])})
    for row in table(data / "gmhp7k/misogynistic_hatespeech_phase3.csv"):
        yield Row(row["review_text"], "gmhp7k", "de", {"hate": float(row["hs"])})


def read_sources(data: Path, excluded: list[str]) -> list[Row]:
    """Every training row once, leaving out `excluded` and the test sets within `data`."""
    news = list(_news_comments(data))
    rows = [
        *news,
        *germeval(data / "germeval2018/train.tsv"),
        *perspective(data, held_out=False),
        *_classified(data),
        *_hatexplain(data),
        *_convabuse(data),
        *_unmarked_sentences(news),
    ]
    tests = germeval(data / "germeval2018/test.tsv") + perspective(data, held_out=True)
    seen = {fingerprint(text) for text in [*excluded, *(row.text for row in tests), ""]}
    for name in ("tsd_trial.csv", "tsd_test.csv"):
        seen |= {fingerprint(row["text"]) for row in table(data / "toxic-spans" / name)}

    kept = []
    for row in rows:
        if len(row.text) <= _MOST_CHARACTERS and (key := fingerprint(row.text)) not in seen:
            seen.add(key)
            kept.append(row)
    return kept
