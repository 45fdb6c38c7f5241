"""WordPress (WXR) and Disqus exports, as rows with Comity's own column names."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse
from selectolax.lexbor import LexborHTMLParser

from comity.errors import InputError
from comity.files.readers.source import MAX_NESTING, Cells, Rows, Sheet, Source

_COLUMNS = ["id", "text", "title", "url", "parent_id", "author", "date", "label"]
_BLOCKS = "br, p, div, li, dt, dd, tr, td, th, pre, blockquote, address, h1, h2, h3, h4, h5, h6"
# Anything else is no decision: "0" is pending, and "post-trashed" follows from the article.
_WORDPRESS_LABELS = {"1": "approved", "spam": "spam", "trash": "trash"}


def read(source: Source) -> Sheet:
    root = next(_elements(source, depth=1, at_start=True)).tag
    if root not in ("rss", "disqus"):
        raise InputError("This XML is neither a WordPress nor a Disqus export: convert it to CSV.")

    def rows() -> Rows:
        return enumerate(_wordpress(source) if root == "rss" else _disqus(source), 1)

    return Sheet(_COLUMNS, sum(1 for _ in rows()), rows, "comment")


def _wordpress(source: Source) -> Iterator[Cells]:
    for item in _elements(source, depth=3):
        for comment in item.iterfind("comment"):
            if _text(comment, "comment_type") in ("pingback", "trackback"):
                continue
            date = _text(comment, "comment_date_gmt")
            yield {
                "id": _text(comment, "comment_id"),
                "text": _html_as_text(_text(comment, "comment_content")),
                "title": _html_as_text(_text(item, "title")),
                "url": _text(item, "link"),
                "parent_id": _text(comment, "comment_parent").lstrip("0"),
                "author": _text(comment, "comment_author"),
                "date": date if date.strip("0-: ") else _text(comment, "comment_date"),
                "label": _WORDPRESS_LABELS.get(_text(comment, "comment_approved"), ""),
            }


def _disqus(source: Source) -> Iterator[Cells]:
    threads = {
        _disqus_id(thread): (_html_as_text(_text(thread, "title")), _text(thread, "link"))
        for thread in _elements(source, depth=2)
        if thread.tag == "thread"
    }
    for post in _elements(source, depth=2):
        if post.tag != "post":
            continue
        title, url = threads.get(_disqus_id(post.find("thread")), ("", ""))
        label = "" if _text(post, "isApproved") == "false" else "approved"
        for flag, meaning in (("isDeleted", "deleted"), ("isSpam", "spam")):
            label = meaning if _text(post, flag) == "true" else label
        yield {
            "id": _disqus_id(post),
            "text": _html_as_text(_text(post, "message")),
            "title": title,
            "url": url,
            "parent_id": _disqus_id(post.find("parent")),
            "author": _text(post, "author/username") or _text(post, "author/name"),
            "date": _text(post, "createdAt"),
            "label": label,
        }


def _elements(source: Source, depth: int, at_start: bool = False) -> Iterator[Element]:
    """The elements at `depth`, without namespaces, each dropped from memory after its turn."""
    path: list[Element] = []
    try:
        with source.open_text() if source.options.encoding else source.open() as file:
            for event, element in iterparse(file, ("start", "end")):
                if event == "start":
                    element.tag = element.tag.rpartition("}")[2]
                    path.append(element)
                    if len(path) > MAX_NESTING:
                        raise InputError(f"Its XML is nested over {MAX_NESTING} levels deep.")
                    if at_start and len(path) == depth:
                        yield element
                    continue
                if len(path) == depth:
                    yield element
                    path[-2].remove(element)
                path.pop()
    except ParseError as error:
        raise InputError(f"It is not valid XML ({error}): correct it or export it again.") from None
    except DefusedXmlException:
        raise InputError(
            "It declares XML entities, which no export needs: remove its DOCTYPE."
        ) from None


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _disqus_id(element: Element | None) -> str:
    return "" if element is None else element.get("{http://disqus.com/disqus-internals}id", "")


def _html_as_text(markup: str) -> str:
    if "<" not in markup and "&" not in markup:
        return markup
    page = LexborHTMLParser(f"<body>{markup}")
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    lines = page.body.text().split("\n") if page.body else []
    return "\n".join(filter(None, map(str.strip, lines)))
