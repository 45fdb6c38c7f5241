import pytest

from comity.errors import InputError
from comity.files.table import open_table


def wordpress_comment(number, content, approved, kind="", parent=0):
    fields = {
        "id": number,
        "content": f"<![CDATA[{content}]]>",
        "approved": approved,
        "type": kind,
        "parent": parent,
        "date_gmt": "2026-05-01 10:00:00",
    }
    tags = "".join(f"<wp:comment_{k}>{v}</wp:comment_{k}>" for k, v in fields.items())
    return f"<wp:comment>{tags}</wp:comment>"


WORDPRESS = f"""<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel><item>
<title>Rain &amp; sun</title><link>https://example.org/weather/1</link>
{wordpress_comment(1, "<p>One &amp; <b>two</b></p><p>three</p>", 1)}
{wordpress_comment(2, "Buy now", "spam", parent=1)}
{wordpress_comment(3, "Waiting", 0)}
{wordpress_comment(4, "Linked", 1, "pingback")}
</item></channel></rss>"""
DISQUS = """<disqus xmlns="http://disqus.com" xmlns:dsq="http://disqus.com/disqus-internals">
<thread dsq:id="9"><link>https://example.org/a</link><title>Rain</title></thread>
<post dsq:id="1"><message>&lt;p&gt;First&lt;/p&gt;</message>
  <isDeleted>false</isDeleted><thread dsq:id="9"/></post>
<post dsq:id="2"><message>Second</message>
  <isSpam>true</isSpam><thread dsq:id="9"/><parent dsq:id="1"/></post>
</disqus>"""


def rows(path, content):
    path.write_text(content)
    with open_table(path) as table:
        return [
            tuple(row[role] for role in ("id", "text", "title", "parent", "label")) for row in table
        ]


def test_wordpress(tmp_path):
    assert rows(tmp_path / "in.xml", WORDPRESS) == [
        ("1", "One & two\nthree", "Rain & sun", "", "approved"),
        ("2", "Buy now", "Rain & sun", "1", "spam"),
        ("3", "Waiting", "Rain & sun", "", ""),
    ]


def test_disqus(tmp_path):
    assert rows(tmp_path / "in.xml", DISQUS) == [
        ("1", "First", "Rain", "", "approved"),
        ("2", "Second", "Rain", "1", "spam"),
    ]


def test_entities_are_refused(tmp_path):
    (tmp_path / "private").write_text("private")
    for entity in ('"lol"', f'SYSTEM "{(tmp_path / "private").as_uri()}"'):
        with pytest.raises(InputError, match="entities"):
            rows(tmp_path / "in.xml", f"<!DOCTYPE rss [<!ENTITY e {entity}>]><rss>&e;</rss>")
