"""Reads a column of dates in the usual spellings, and refuses one that could be read two ways."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from comity.errors import InputError
from comity.files.table import Table

_SLASHED = re.compile(r"(\d{1,2})[/-](\d{1,2})[/-]\d{2,4}\b")
_GERMAN_MONTHS = (
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
)


class _WithGerman(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, german, german[:3])  # type: ignore[misc]
        for english, german in zip(parser.parserinfo.MONTHS, _GERMAN_MONTHS.split(), strict=True)
    ]
    JUMP = [*parser.parserinfo.JUMP, "uhr", "um"]  # noqa: RUF012


_NAMES = _WithGerman()


def read_dates(table: Table) -> list[datetime | None]:
    """Each row's date in UTC, which is also assumed where a cell names no zone."""
    pattern = table.options.date_format
    day_first = not pattern and _is_day_first(table)
    dates: list[datetime | None] = []
    for row in table:
        text = row["date"].strip()
        try:
            moment = _parse(text, pattern, day_first) if text else None
            dates.append(moment and moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC))
        except ValueError, OverflowError, Warning:
            raise InputError(
                f"{row.place}: cannot read the date {text[:30]!r}: give --date-format, or "
                "--date-column '' to do without dates."
            ) from None
    return dates


def _is_day_first(table: Table) -> bool:
    doubtful = None
    for row in table:
        if match := _SLASHED.match(row["date"].strip()):
            first, second = int(match[1]), int(match[2])
            if max(first, second) > 12:
                return first > 12
            if first != second:
                doubtful = doubtful or f"{row.place}: the date {match[0]}"
    if doubtful:
        raise InputError(
            f"{doubtful} could have the day or the month first: give --date-format, such as "
            "'%d/%m/%Y %H:%M'."
        )
    return True


def _parse(text: str, pattern: str | None, day_first: bool) -> datetime:
    if pattern:
        return datetime.strptime(text, pattern)
    if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if len(text) > 60 or len(re.findall(r"\d+|[^\W\d]+", text)) < 3:
        raise ValueError("not a whole date")
    day_first = day_first if _SLASHED.match(text) else not text[:4].isdecimal()
    with warnings.catch_warnings(action="error"):  # an unknown zone would be dropped with a warning
        return parser.parse(
            text,
            _NAMES,
            dayfirst=day_first,
            tzinfos={"CET": 3600, "MEZ": 3600, "CEST": 7200, "MESZ": 7200},
        )
