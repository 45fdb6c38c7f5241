import re
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect
from support.browser import log_in
from support.samples import CIVIL, decisions
from support.server import Server

from comity.store.accounts import create_user


def test_comparing_switching_and_switching_back(server, visit, site_model):
    shutil.copytree(site_model, server.models / "adverts")
    for row in [*decisions(5), *decisions(20, seed=2)]:  # the model was trained on the first five
        server.submit(row["text"], id=row["id"], title=row["title"])
        action = "reject" if row["label"] == "deleted" else "accept"
        server.api.post(f"/v1/comments/{row['id']}/decision", json={"action": action})
    page = visit("models", "admin")
    page.click("text=Compare with the live model")
    expect(page.locator("h2")).to_contain_text("On 20 recent decisions")
    expect(page.locator("#comparison tr").last).to_contain_text("1.000")

    stop = threading.Event()

    def keep_scoring():
        while not stop.is_set():
            server.api.post("/v1/score", json={"comments": [{"text": CIVIL}]}).raise_for_status()

    with ThreadPoolExecutor() as pool:
        traffic = pool.submit(keep_scoring)
        try:
            for name in ("adverts@", "comity-base@"):
                page.click("text=Make live")
                expect(page.locator("tr", has=page.locator("b.accept"))).to_contain_text(
                    f"Live {name}"
                )
                assert server.submit(CIVIL)["model"].startswith(name)
        finally:
            stop.set()
        traffic.result()


def test_an_admin_creates_an_account(server, visit):
    page = visit("accounts", "admin")
    page.fill("input[name=name]", "night")
    page.fill("[name=password]", server.password)
    page.click("button:has-text('Create an account')")
    expect(visit(name="night").locator("nav a")).to_have_count(4)


def test_a_second_look_measures_the_true_error(browser, sqlite_url, server):
    with Server(sqlite_url, SECOND_LOOK=1) as own, browser.new_page() as page:
        create_user(own.database, "desk", server.password, is_admin=False)
        assert own.submit(CIVIL)["status"] == "accepted"
        log_in(page, own.url, "desk", server.password)
        expect(page.locator(".why")).to_contain_text("Second look")
        with page.expect_response("**/decide*"):
            page.keyboard.type("r")
        page.click("text=Dashboard")
        expect(page.locator("#wrongly_accepted")).to_contain_text("1 of 1")


def test_the_demo_shows_a_queue_and_leaves_the_real_store_alone(browser, sqlite_url):
    with (
        Server(sqlite_url, command=(sys.executable, "-m", "comity", "demo")) as demo,
        browser.new_page() as page,
    ):
        log_in(page, demo.url, "demo", re.search(r"password (\w+)", demo.log)[1])
        assert page.locator(".card mark").count() > 5
        assert demo.api.get("/v1/decisions").status_code == 401  # the real store's key
