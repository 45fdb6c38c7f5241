"""Labels that Perspective clients suggest, kept as training data."""

import hashlib
import time
from dataclasses import dataclass

import sqlalchemy as sa

from comity.store.database import Database, storable
from comity.store.schema import feedback


@dataclass(frozen=True)
class Feedback:
    """`identity` tells comments apart, so that a later word on one replaces the earlier."""

    identity: str
    comment_id: str | None
    text: str
    title: str | None
    url: str | None
    labels: dict[str, bool]


def save_feedback(database: Database, given: Feedback) -> None:
    key = hashlib.sha256(storable(given.identity).encode()).hexdigest()
    texts = {
        "comment_id": given.comment_id,
        "text": given.text,
        "title": given.title,
        "url": given.url,
    }
    row = {name: value and storable(value) for name, value in texts.items()}
    with database.write() as connection:
        earlier = connection.execute(
            sa.delete(feedback).where(feedback.c.key == key).returning(feedback)
        ).first()
        labels = (earlier.labels if earlier and earlier.text == row["text"] else {}) | given.labels
        connection.execute(
            sa.insert(feedback).values(key=key, labels=labels, stored_at=time.time(), **row)
        )
