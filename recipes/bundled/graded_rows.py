"""The second round's rows: more of the data, finely graded, and the written comments."""

from pathlib import Path

from comity.models.tagger import Tagger
from recipes.bundled.contrasts import written_rows
from recipes.bundled.english_teacher import teacher_logits
from recipes.bundled.first_round import FirstRound
from recipes.bundled.grading import graded, key, on_perspective_scale, read_grades
from recipes.bundled.sources import Limits, Row, fingerprint, read_sources
from recipes.bundled.teaching import is_labelled_hateful, teach_again

# Rows beyond the first round's.
_MORE: Limits = {
    "sentences": (None, 250),
    "perspective": (None, 600),
    "jigsaw": (None, 600),
    "talk_pages": (None, 600),
    "davidson": (1_000, 150),
    "dynahate": (None, 250),
    "mhs": (None, 600),
    "edos": (None, 250),
    "gmhp7k": (None, 600),
    "gahd": (None, 300),
}
# toxic-bert takes their identity words for abuse, or adds nothing to their labels.
_WITHOUT_TEACHER = ("news", "dynahate", "hatexplain")
_LONG = 220


def graded_rows(first: FirstRound, data: Path, excluded: list[str], work: Path) -> list[Row]:
    grades = read_grades()

    def is_informative(row: Row) -> bool:
        """A merely not hateful row needs a grade, unless it is long, as few civil ones are."""
        if row.source not in ("mhs", "edos"):
            return True
        if len(row.text) > _LONG and row.source == "mhs":
            return not row.labels["hate"]
        return bool(row.labels["hate"]) or key(row.text) in grades

    more = read_sources(data, excluded + [row.text for row in first.rows], _MORE)
    more = list(filter(is_informative, more))
    rows = first.rows + teach_again(more, Tagger(first.export), work)
    logits = teacher_logits([row.text for row in rows if _suits_teacher(row)], work)
    teacher = on_perspective_scale(logits, read_sources(data, excluded, _MORE))
    banned = set(map(fingerprint, excluded))
    written = [row for row in written_rows() if fingerprint(row.text) not in banned]
    return [graded(row, grades, teacher) for row in rows] + written


def _suits_teacher(row: Row) -> bool:
    return (
        row.language == "en" and row.source not in _WITHOUT_TEACHER and not is_labelled_hateful(row)
    )
