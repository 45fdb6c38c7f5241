"""The dashboard's figures."""

import time
from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from comity.store.database import Database
from comity.store.log import DAY, iso_time
from comity.store.schema import comments, tallies

DAYS = 30


@dataclass(frozen=True)
class Ratio:
    part: int
    whole: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        z, whole = 1.96, self.whole
        middle = (self.part + z**2 / 2) / (whole + z**2)
        spread = (
            z * (self.part * (whole - self.part) / max(whole, 1) + z**2 / 4) ** 0.5 / (whole + z**2)
        )
        return max(middle - spread, 0), min(middle + spread, 1)


@dataclass(frozen=True)
class Statistics:
    """For the comments that arrived in the last DAYS days, imported history aside."""

    by_day: dict[str, Counter[str]]
    automatic: Ratio
    backlog: int
    oldest_waiting: float | None
    # Of the automatic decisions that a person went over, those that were changed.
    overruled: Ratio
    # The same among the randomly drawn second looks, which makes it the true error.
    wrongly_accepted: Ratio
    wrongly_rejected: Ratio
    held_then_accepted: Ratio

    @property
    def busiest_day(self) -> int:
        return max(counts.total() for counts in self.by_day.values())


def statistics(database: Database) -> Statistics:
    today = int(time.time() // DAY)
    with database.read() as connection:
        rows = (
            connection.execute(sa.select(tallies).where(tallies.c.day > today - DAYS))
            .mappings()
            .all()
        )
        backlog = connection.scalar(
            sa.select(sa.func.count()).where(comments.c.queue.in_(("open", "deferred")))
        )
        oldest = connection.scalar(
            sa.select(sa.func.min(comments.c.created_at)).where(comments.c.queue == "open")
        )

    def count(**wanted: object) -> int:
        return sum(
            row["count"]
            for row in rows
            if all(row[name] == value for name, value in wanted.items())
        )

    def changed(verdict: str, status: str, **wanted: object) -> Ratio:
        seen = {"verdict": verdict, "by_person": True, **wanted}
        return Ratio(count(status=status, **seen), count(**seen))

    accepts, rejects = changed("accept", "rejected"), changed("reject", "accepted")
    return Statistics(
        by_day={
            iso_time(day * DAY)[:10]: Counter(
                {v: count(day=day, verdict=v) for v in ("accept", "review", "reject")}
            )
            for day in range(today - DAYS + 1, today + 1)
        },
        automatic=Ratio(count() - count(verdict="review"), count()),
        backlog=backlog or 0,
        oldest_waiting=oldest,
        overruled=Ratio(accepts.part + rejects.part, accepts.whole + rejects.whole),
        wrongly_accepted=changed("accept", "rejected", second_look=True),
        wrongly_rejected=changed("reject", "accepted", second_look=True),
        held_then_accepted=changed("review", "accepted"),
    )
