"""The review page over a large SQLite store, in Chromium.

Real comments are scored once and stored again and again, 50 to an article, over 30 days.
"""

import statistics
import tempfile
import time
from collections.abc import Iterator
from itertools import batched, cycle

from playwright.sync_api import Page

import comity
from benchmarks.common import arguments, print_table, untuned_comments
from comity.store.accounts import create_user
from comity.store.comments import Article, Submission, add_comments
from comity.store.database import Database
from tests.support.browser import chromium, log_in
from tests.support.server import Server

_PASSWORD = "only for this benchmark"
_VIEWS = {
    "Queue, by risk": "/",
    "Queue, oldest first": "/?sort=oldest",
    "Decided comments": "/?queue=done&sort=newest",
    "Filter by article": "/?article=7",
    "Filter by topic": "/?topic=topic-3",
    "Filter by label": "/?label=threat",
    "Filter by verdict": "/?verdict=accept",
    "Search, a common word": "/?text=the",
    "Search, a rare word": "/?text=hypocrite",
    "Count for a bulk action": "/bulk?action=reject&low=90",
    "Dashboard": "/dashboard",
    "Log": "/log",
}
_ANSWER_TIME = """() => {
  const [visit] = performance.getEntriesByType("navigation");
  return [visit.responseEnd - visit.requestStart, visit.domContentLoadedEventEnd];
}"""
_WATCH_KEY = """() => {
  const first = () => [...document.querySelectorAll("#cards .card")].find((c) => c.offsetParent);
  const before = first();
  window.effect = new Promise((done) => addEventListener("keydown", (event) => {
    const look = () => first() === before
      ? requestAnimationFrame(look) : done(performance.now() - event.timeStamp);
    requestAnimationFrame(look);
  }, { once: true }));
}"""


def fill(database: Database, texts: list[str], count: int) -> None:
    judged = list(zip(texts, comity.load().score_many(texts), strict=True))
    start, step = time.time() - 30 * 86_400, 30 * 86_400 / count
    for batch in batched(zip(range(count), cycle(judged)), 5000):
        rows = []
        for number, (text, result) in batch:
            name = number // 50
            article = Article(str(name), None, f"Article {name}", f"topic-{name % 12}")
            submission = Submission(str(number), text, article, created_at=start + number * step)
            rows.append((submission, result))
        with database.write() as connection:
            add_comments(connection, rows, second_look=0.02)


def measures(page: Page, url: str) -> Iterator[tuple[str, ...]]:
    for name, address in _VIEWS.items():
        visits = []
        for _ in range(5):
            assert page.goto(url + address).ok
            visits.append(page.evaluate(_ANSWER_TIME))
        yield name, *(f"{statistics.median(times):.0f} ms" for times in zip(*visits, strict=True))
    page.goto(url)
    effects = []
    for _ in range(21):
        page.evaluate(_WATCH_KEY)
        page.keyboard.press("a")
        effects.append(page.evaluate("window.effect"))
    yield (
        "Key press to the next frame without that card",
        "",
        f"{statistics.median(effects):.0f} ms",
    )
    print(f"\n{page.inner_text('#total')} comments were waiting.")


def main() -> None:
    options = arguments(__doc__, comments=1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/s.db"
        with Database.open(url) as database:
            fill(database, untuned_comments(options.data)[:3001], options.comments)
            create_user(database, "benchmark", _PASSWORD, False)
        with Server(url) as server, chromium() as browser:
            page = browser.new_page()
            log_in(page, server.url, "benchmark", _PASSWORD)
            print_table(["View", "Server's answer", "Shown"], measures(page, server.url))


if __name__ == "__main__":
    main()
