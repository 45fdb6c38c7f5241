import secrets

import pytest
from playwright.sync_api import expect
from support.samples import RUDE
from support.server import wait_for

CARDS = "#cards .card:visible"


@pytest.fixture
def fill(server):
    """Queues texts under a topic of their own. Returns their ids and their view's address."""

    def submit(*texts, **fields):
        topic = secrets.token_hex(4)
        ids = [server.submit(text, topic=topic, article_id=topic, **fields)["id"] for text in texts]
        return ids, f"?topic={topic}&sort=oldest"

    return submit


def wait_for_statuses(server, ids, *wanted):
    wait_for(lambda: tuple(server.comment(name)["status"] for name in ids) == wanted, 20)


def test_deciding_by_keyboard(server, visit, fill):
    ids, address = fill(*[RUDE] * 4)
    page = visit(address)
    page.keyboard.type("ja3kd")
    expect(page.locator(CARDS)).to_have_count(1)
    wait_for_statuses(server, ids, "pending", "accepted", "rejected", "pending")
    assert server.comment(ids[2])["statement"]["rule"] == "threat"

    page.keyboard.type("uu")
    expect(page.locator(CARDS)).to_have_count(3)
    expect(page.locator("#total")).to_have_text("3")
    assert [event["action"] for event in server.feed(ids[2])] == ["score", "reject", "undo"]
    page.keyboard.type("r")
    wait_for_statuses(server, ids, "pending", "accepted", "rejected", "pending")
    page.keyboard.type("?")
    expect(page.locator("#keys")).to_be_visible()


def test_the_list_refills_itself(visit, fill):
    page = visit(fill(*["idiot"] * 53)[1])
    page.keyboard.type("a" * 45)
    expect(page.locator(CARDS)).to_have_count(8, timeout=30_000)


def test_the_slower_moderator_is_told(server, visit, fill):
    ids, address = fill(RUDE)
    first, second = visit(address, "admin"), visit(address)
    first.keyboard.type("r")
    wait_for_statuses(server, ids, "rejected")
    second.keyboard.type("a")
    expect(second.locator("#problem")).to_contain_text("Rejected (admin)")
    expect(second.locator(CARDS)).to_contain_text("Rejected")
    assert server.comment(ids[0])["status"] == "rejected"


def test_a_decision_that_does_not_arrive_comes_back(visit, fill):
    page = visit(fill(RUDE)[1])
    page.context.set_offline(True)
    page.keyboard.type("a")
    expect(page.locator("#problem")).to_contain_text("not saved")
    expect(page.locator(CARDS)).to_have_count(1)


def test_a_range_is_counted_decided_and_undone(server, visit, fill):
    ids, address = fill(RUDE, RUDE, "Спасибо за статью.")
    page = visit(address)
    box = page.locator("#histogram").bounding_box()
    page.mouse.move(box["x"] + 0.72 * box["width"], box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 5, box["y"] + 10)
    page.mouse.up()
    page.wait_for_url("**low=70&high=100")
    page.click("text=Reject all")
    expect(page.locator("h1")).to_have_text("Comments to reject: 2")
    page.click("text=Reject (2)")
    wait_for_statuses(server, ids, "rejected", "rejected", "pending")
    page.click("#undo button")
    expect(page.locator(CARDS)).to_have_count(3)


def test_correcting_the_marked_words(server, visit, fill):
    ids, address = fill("😀 What a\r\nsad little idiot")
    page = visit(address)
    page.keyboard.type("m")
    for word in ("What", "sad", "little", "idiot"):
        label = page.locator("#words label", has_text=word)
        if label.locator("input").is_checked() != (word in ("sad", "little")):
            label.click()
    page.click("#words >> text=Save")
    expect(page.locator(f"{CARDS} mark")).to_have_text("sad little")
    page.keyboard.type("r")
    wait_for_statuses(server, ids, "rejected")
    assert server.comment(ids[0])["statement"]["words"] == ["sad little"]


def test_markup_stays_text(server, visit, fill):
    markup = '"><img src=x onerror=alert(1)><script>alert(1)</script>'
    parent = server.submit(markup)["id"]
    page = visit(
        fill(f"{markup} {RUDE}", id=markup, title=markup, author_id=markup, parent_id=parent)[1]
    )
    for part in (".text", ".article", "blockquote"):
        expect(page.locator(f"{CARDS} {part}")).to_contain_text(markup)
    page.keyboard.type("a")
    expect(page.locator("#empty")).to_be_visible()
    wait_for(lambda: len(server.feed(markup)) == 2)
    page.goto(f"{server.url}/log")
    expect(page.locator("table")).to_contain_text(markup)
    assert not page.query_selector("main img, main script")


def test_it_works_in_german_on_a_phone_without_scripts(server, visit, fill):
    ids, address = fill(RUDE, title="Ein sehr langer Titel " * 9)
    page = visit(
        address, locale="de-DE", java_script_enabled=False, viewport={"width": 360, "height": 700}
    )
    expect(page.locator(".why")).to_contain_text("Toxizität 0,")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.click("button:has-text('Annehmen') >> nth=0")
    wait_for_statuses(server, ids, "accepted")
    page.click("text=Rückgängig")
    wait_for_statuses(server, ids, "pending")


def test_the_try_box_highlights_while_typing(visit):
    page = visit("try")
    page.keyboard.type("what a moron")
    expect(page.locator("#outcome mark")).to_have_text("moron")
