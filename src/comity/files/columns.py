"""Finds the column for each role, by the names that people give it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from comity.errors import InputError

# The likeliest name first. Case, spaces and punctuation do not count.
_USUAL_NAMES = {
    "text": "text comment commenttext body commentbody content commentcontent message post tweet "
    "reviewtext kommentar kommentartext inhalt beitrag nachricht comments kommentare",
    "id": "id commentid idpost postid tweetid kommentarid nr nummer",
    "title": "title articletitle storytitle posttitle threadtitle headline titel artikeltitel "
    "überschrift ueberschrift schlagzeile",
    "url": "url articleurl storyurl link permalink artikelurl",
    "label": "label rejected reject decision status moderationstatus commentapproved moderated "
    "deleted removed offline abgelehnt gelöscht entscheidung",
    "article": "articleid idarticle storyid threadid artikelid",
    "topic": "topic section subreddit thema ressort rubrik",
    "parent": "parentid idparentpost parent inreplyto replyto",
    "author": "author authorid userid iduser username autor verfasser",
    "date": "date createdat created commentdate timestamp datetime datum zeitpunkt",
    "spans": "spans toxicspans",
}
NAMES = {role: names.split() for role, names in _USUAL_NAMES.items()}


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name[:200]).lower())


def listing(names: Sequence[str]) -> str:
    """Column names for a message. A cell too long for a name may be a comment, and is not shown."""
    shown = [repr(name) if len(name) <= 30 and name.count(" ") < 3 else "…" for name in names[:25]]
    return ", ".join(shown + ["…"] * (len(names) > 25)) or "none"


def named_column(columns: Sequence[str], name: str) -> str:
    """The column that the user means by `name`."""
    matches = [c for c in columns if c == name] or [
        c for c in columns if plain_name(c) == plain_name(name)
    ]
    if len(matches) != 1:
        problem = "Several columns match" if matches else "There is no column"
        raise InputError(f"{problem} {name!r}: choose one of {listing(columns)}.")
    return matches[0]


def assign_roles(columns: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The column for each role that has one. Choosing "" for a role leaves it without."""
    roles = {role: named_column(columns, name) for role, name in chosen.items() if name}
    free = [(plain_name(column), column) for column in columns if column not in roles.values()]
    for role, names in NAMES.items():
        if role in chosen:
            continue
        found = [column for name in names for plain, column in free if plain == name]
        if role == "text":
            found = [column for column in found if plain_name(column) == "text"] or found
            if len(found) > 1:
                raise InputError(
                    f"The comments could be in {listing(found)}: choose with --text-column."
                )
        if found:
            roles[role] = found[0]
    if "text" not in roles:
        raise InputError(
            f"No column holds the comments (found {listing(columns)}): name it with --text-column."
        )
    return roles
