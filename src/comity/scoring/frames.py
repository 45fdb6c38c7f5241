"""A pandas or Polars column in, a table of results out."""

from typing import TYPE_CHECKING, Any

import narwhals as nw

from comity.errors import InputError
from comity.results import Comment

if TYPE_CHECKING:
    from comity.scoring.moderator import Moderator

_SPAN = nw.Struct({"start": nw.Int64, "end": nw.Int64, "text": nw.String, "score": nw.Float64})


def score_column(moderator: Moderator, texts: Any, titles: Any) -> Any:
    column = nw.from_native(texts, series_only=True)
    comments = _strings(column)
    headings = (
        [""] * len(column) if titles is None else _strings(nw.from_native(titles, series_only=True))
    )
    if len(headings) != len(comments):
        raise InputError(
            f"There are {len(comments)} texts and {len(headings)} titles: give one each."
        )
    results = [
        r.to_dict() for r in moderator.score_many(map(Comment, comments, headings, strict=True))
    ]

    data = {name: [result[name] for result in results] for name in ("verdict", "language", "model")}
    data |= {name: [r["scores"].get(name) for r in results] for name in moderator.score_names}
    data |= {name: [result[name] for result in results] for name in ("reasons", "spans")}
    library = nw.get_native_namespace(column)
    if column.implementation.is_pandas_like():
        table = library.DataFrame(data, index=nw.maybe_get_index(column))
        return table.astype(dict.fromkeys(moderator.score_names, float))
    schema: dict[str, Any] = dict.fromkeys(("verdict", "language", "model"), nw.String())
    schema |= dict.fromkeys(moderator.score_names, nw.Float64())
    schema |= {"reasons": nw.List(nw.String), "spans": nw.List(_SPAN)}
    return nw.from_dict(data, schema, backend=library).to_native()


def _strings(column: nw.Series[Any]) -> list[str]:
    values = zip(column.to_list(), column.is_null().to_list(), strict=True)
    return ["" if is_missing else str(value) for value, is_missing in values]
