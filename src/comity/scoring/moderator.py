"""The object that every interface scores with."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from comity.errors import InputError, ModelError, TextTooLongError
from comity.models.folder import BUNDLED, ModelFolder, damaged_config
from comity.models.site import SiteModel
from comity.models.tagger import Tagger
from comity.parallel import allowed_cores, ordered_map
from comity.results import REJECT, Comment, Result
from comity.scoring.policy import DEFAULT_REVIEW_ABOVE, Policy, SiteThresholds
from comity.settings import number_setting, text_setting
from comity.text.cleaning import clean
from comity.text.language import SUPPORTED, detect_languages

MAX_CHARACTERS = 200_000

_CHARACTERS_WORTH_THREADS = 2_000


class Moderator:
    """Scores comments. Made by `comity.load`, and safe to share between threads."""

    def __init__(
        self,
        model: Path | None = None,
        *,
        review_above: float = DEFAULT_REVIEW_ABOVE,
        reject_above: float | None = None,
        threads: int | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"The number of threads is {threads}: give 1 or more.")
        self._threads = threads
        self.path = model and model.resolve()
        own = None if model is None else ModelFolder.open(model)
        bundled = ModelFolder.open(BUNDLED)
        self._tagger = self._span_tagger = Tagger(bundled)
        self.name = bundled.name
        self.site: SiteModel | None = None
        thresholds, languages = None, SUPPORTED
        if own and own.name != bundled.name:
            self.name = f"{own.name}+{bundled.name}"
            try:
                if own.kind == "site":
                    self.site = SiteModel(own)
                    languages = (*SUPPORTED, *own.settings["languages"])
                    if REJECT in self.site.labels:
                        thresholds = SiteThresholds(**own.settings["thresholds"])
                elif own.kind == "tagger":
                    self._span_tagger = Tagger(own)
                    if self._span_tagger.attributes:
                        self._tagger, self.name = self._span_tagger, own.name
                else:
                    raise ModelError(f"{model} holds an {own.kind}: train with it as --encoder.")
            except (KeyError, TypeError) as error:
                raise damaged_config(own.path) from error
        self.policy = Policy(review_above, reject_above, thresholds, languages)

    @property
    def threads(self) -> int:
        return self._threads or allowed_cores()

    @property
    def score_names(self) -> list[str]:
        """Every key that `Result.scores` can have."""
        return self._tagger.attributes + (self.site.score_names if self.site else [])

    def score(self, text: str, *, title: str | None = None, id: str | None = None) -> Result:
        """Judge one comment. Raises `TextTooLongError` past `MAX_CHARACTERS`."""
        comment = checked(Comment(text, title, id))
        return self._judge(comment, self.threads if len(text) > _CHARACTERS_WORTH_THREADS else 1)

    def score_many(self, comments: Iterable[str | Comment]) -> Iterator[Result]:
        """Judge comments lazily and in order, on all allowed cores.

        One that is too long goes to review with that reason, and the others are scored.
        """
        if isinstance(comments, str):
            raise TypeError("score_many takes several comments: use score for one.")
        return ordered_map(self.score_or_hold, comments, self.threads)

    def score_or_hold(self, comment: str | Comment) -> Result:
        """One step of `score_many`, for callers that bring their own threads."""
        comment = comment if isinstance(comment, Comment) else Comment(comment)
        try:
            return self._judge(checked(comment), threads=1)
        except TextTooLongError as error:
            return self._unscored(comment, f"too long: {error}")

    def score_table(self, texts: Any, *, titles: Any = None) -> Any:
        """Score a pandas or Polars column, and return a table of the same library."""
        from comity.scoring.frames import score_column  # imports a data frame library

        return score_column(self, texts, titles)

    def _judge(self, comment: Comment, threads: int) -> Result:
        cleaned = clean(comment.text)
        if not cleaned.text.strip():
            return self._unscored(comment, "empty text: there is nothing to score")
        tagging = self._tagger.tag(cleaned.text, threads)
        scores = tagging.scores
        if self._span_tagger is not self._tagger:
            tagging = self._span_tagger.tag(cleaned.text, threads)
        if self.site:
            scores |= self.site.scores(cleaned.text, comment.title, threads)
        scores = {name: round(score, 4) for name, score in scores.items()}
        spans = self._span_tagger.rule.spans(
            cleaned, tagging.tokens, tagging.logits, scores["toxicity"]
        )
        languages = detect_languages(cleaned.text)
        verdict, reasons = self.policy.decide(scores, languages)
        return Result(comment.id, verdict, reasons, languages.main, self.name, scores, spans)

    def _unscored(self, comment: Comment, reason: str) -> Result:
        return Result(comment.id, "review", [reason], None, self.name, {}, [])


def checked(comment: Comment) -> Comment:
    for name, value in (("text", comment.text), ("title", comment.title or "")):
        if not isinstance(value, str):
            raise TypeError(f"A comment's {name} must be a string, not {type(value).__name__}.")
        if len(value) > MAX_CHARACTERS:
            raise TextTooLongError(
                f"The {name} has {len(value):,} characters and the limit is {MAX_CHARACTERS:,}: "
                "split or shorten it."
            )
    return comment


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    review_above: float | None = None,
    reject_above: float | None = None,
    threads: int | None = None,
) -> Moderator:
    """The bundled model, with the folder `model` beside it if one is given.

    An argument left out is taken from its `COMITY_*` variable. A comment goes to review when an
    attribute passes `review_above`, and is rejected when its toxicity passes `reject_above`.
    """
    model = model or text_setting("MODEL")
    if review_above is None:
        review_above = number_setting("REVIEW_ABOVE", float, 0, 1)
    if reject_above is None:
        reject_above = number_setting("REJECT_ABOVE", float, 0, 1)
    return Moderator(
        Path(model).expanduser() if model else None,
        review_above=DEFAULT_REVIEW_ABOVE if review_above is None else review_above,
        reject_above=reject_above,
        threads=number_setting("THREADS", int, 1, 1024) if threads is None else threads,
    )
