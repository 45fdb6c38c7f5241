"""Reads labels as people write them, and guesses at none."""

import re
import unicodedata

from comity.errors import InputError
from comity.files.columns import plain_name
from comity.files.table import Row, cell_text

_YES = {"1", "true", "yes", "y", "t", "wahr", "ja", "j"}
_NO = {"0", "false", "no", "n", "f", "falsch", "nein"}
REJECTED = {
    *("offline", "deleted", "rejected", "reject", "removed", "spam", "trash", "blocked"),
    *("gelöscht", "geloescht", "abgelehnt", "entfernt", "gesperrt", "papierkorb"),
}
ACCEPTED = {
    *("online", "approved", "approve", "accepted", "accept", "published"),
    *("freigegeben", "genehmigt", "akzeptiert", "angenommen", "veröffentlicht"),
}
_NOT_RATED = {
    "",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "-",
    "pending",
    "hold",
    "review",
    "offen",
    "ausstehend",
}


def label_word(row: Row, column: str) -> str:
    word = unicodedata.normalize("NFC", cell_text(row.cells.get(column))).strip().lower()
    return re.sub(r"^([01])[.,]0+$", r"\1", word)


def read_label(row: Row, column: str, is_decision: bool = True) -> bool | None:
    """True for rejected, or for a label that applies; None for not rated."""
    word = label_word(row, column)
    if word in _YES or word in _NO:
        # Under a heading such as "approved", yes means the opposite of rejected.
        means_accepted = is_decision and re.sub("^(is|comment)", "", plain_name(column)) in ACCEPTED
        return (word in _YES) != means_accepted
    if word in REJECTED or word in ACCEPTED:
        return word in REJECTED
    if word in _NOT_RATED:
        return None
    shown = repr(word) if len(word) <= 30 else "a long text"
    raise InputError(
        f"{row.place}: cannot place {shown} in the column {column!r}: write 1/0, true/false, "
        "approved/rejected or online/offline, or leave the cell empty."
    )
