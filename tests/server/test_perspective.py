import json

import httpx
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from support.samples import CIVIL, RUDE
from support.server import Server

from comity.store.exporting import training_records

ANALYZE = "/v1alpha1/comments:analyze"


def request(text, attribute="TOXICITY", **more):
    return {"comment": {"text": text}, "requestedAttributes": {attribute: {}}} | more


def analyze(server, body):
    return httpx.post(server.url + ANALYZE, params={"key": server.key}, json=body)


def toxicity(reply):
    return reply["attributeScores"]["TOXICITY"]["summaryScore"]["value"]


@pytest.fixture
def google(server):
    address = f"{server.url}/$discovery/rest?version=v1alpha1"
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=server.key,
        discoveryServiceUrl=address,
        static_discovery=False,
    )


def test_googles_client(google, moderator):
    reply = google.comments().analyze(body=request(RUDE, clientToken="t")).execute()
    assert toxicity(reply) == moderator.score(RUDE).scores["toxicity"]
    assert (reply["languages"], reply["clientToken"]) == (["en"], "t")
    with pytest.raises(HttpError, match="Comment must be non-empty"):
        google.comments().analyze(body=request("")).execute()


def test_googles_batch_with_one_bad_part(google):
    replies = {}
    batch = google.new_batch_http_request(
        lambda name, reply, error: replies.update({name: reply or error})
    )
    for text in (RUDE, " ", f"Größe 😀 {CIVIL * 5}"):
        batch.add(google.comments().analyze(body=request(text)), request_id=text)
    batch.execute()
    rude, empty, civil = replies.values()
    assert toxicity(rude) > 0.8 > toxicity(civil) and empty.status_code == 400


def test_discovery_names_the_proxy(server):
    headers = {
        "X-Forwarded-Proto": "https",
        "X-Forwarded-Host": "example.org",
        "X-Forwarded-Prefix": "/comity",
    }
    document = httpx.get(f"{server.url}/%24discovery/rest", headers=headers).json()
    assert document["rootUrl"] == "https://example.org/comity/" and "auth" not in document


def test_corals_check_stores_nothing_and_its_feedback_is_a_decision(server):
    text = "Du bist ein dummer Idiot."
    assert toxicity(analyze(server, request(text, doNotStore=False, languages=["de"])).json()) > 0.8
    assert text not in [record["text"] for record in training_records(server.database)]
    for value in (0, 1):
        feedback = {
            "comment": {"text": text},
            "attributeScores": {"TOXICITY": {"summaryScore": {"value": value}}},
            "context": {
                "entries": [
                    {"text": json.dumps({"url": "https://example.org/a", "Coral_comment_id": "5"})}
                ]
            },
            "communityId": "Coral:https://example.org",
            "clientToken": "comment:5",
            "languages": ["de"],
        }
        server.api.post("/v1alpha1/comments:suggestscore", json=feedback).raise_for_status()
    (kept,) = [record for record in training_records(server.database) if record["text"] == text]
    assert (kept["label"], kept["toxicity"], kept["title"], kept["url"]) == (
        1,
        None,
        None,
        "https://example.org/a",
    )


def test_spans_count_utf16_units(server):
    text = "😀😀 Nice photo. Now shut up, moron. "
    whole = analyze(server, request(text)).json()["attributeScores"]["TOXICITY"]
    assert whole["spanScores"] == [{"begin": 0, "end": 37, "score": whole["summaryScore"]}]
    body = {
        "comment": {"text": text},
        "requested_attributes": {"TOXICITY": None},
        "span_annotations": "true",
    }
    first, second = analyze(server, body).json()["attributeScores"]["TOXICITY"]["spanScores"]
    assert [(span["begin"], span["end"]) for span in (first, second)] == [(0, 16), (17, 36)]
    assert first["score"]["value"] < 0.5 and second["score"]["value"] >= 0.7


def test_thresholds_and_dropped_attributes(server):
    wanted = {"TOXICITY": {"scoreThreshold": 0.9}, "THREAT@2": {}, "SPAM": {}}
    reply = analyze(
        server, request(CIVIL, requestedAttributes=wanted, dropUnsupportedAttributes=True)
    )
    assert list(reply.json()["attributeScores"]) == ["THREAT@2"]


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ({"requestedAttributes": {"TOXICITY": {}}}, "COMMENT_EMPTY"),
        ({"comment": {"text": "a"}}, "NO_REQUESTED_ATTRIBUTES"),
        (request("a", "FLIRTATION"), "INVALID_REQUEST"),
        (request("a", "LIKELY_TO_REJECT"), "INVALID_REQUEST"),
        (request("a", languages=["fr"]), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        (request("Спасибо за статью."), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        (request("a" * 200_001), "COMMENT_TOO_LONG"),
    ],
)
def test_googles_errors(server, body, kind):
    error = analyze(server, body).json()["error"]
    assert (error["code"], error["status"], error["details"][0]["errorType"]) == (
        400,
        "INVALID_ARGUMENT",
        kind,
    )


def test_googles_key_errors(server):
    assert httpx.post(server.url + ANALYZE, json=request("a")).status_code == 403
    wrong = httpx.post(f"{server.url}{ANALYZE}?key=wrong", json=request("a"))
    assert (wrong.status_code, wrong.json()["error"]["details"][0]["reason"]) == (
        400,
        "API_KEY_INVALID",
    )


def test_the_article_reaches_the_site_model(sqlite_url, site_model):
    text, title = "the casino goal was good. very nice match today.", "goal match"
    context = {"articleAndParentComment": {"article": {"text": title}}}
    with Server(sqlite_url, "--model", site_model) as server:
        reply = analyze(server, request(text, "LIKELY_TO_REJECT", context=context)).json()
        results = server.api.post(
            "/v1/score", json={"comments": [{"text": text, "title": title}]}
        ).json()["results"]
    assert (
        reply["attributeScores"]["LIKELY_TO_REJECT"]["summaryScore"]["value"]
        == results[0]["scores"]["reject"]
        > 0.5
    )
