"""The statement of reasons that Article 17 of the Digital Services Act asks for on a rejection."""

from collections.abc import Mapping
from typing import Any

from comity.settings import text_setting
from comity.translations import translator

_RULE_BY_LABEL = {
    "insult": "insult",
    "identity_attack": "hate",
    "threat": "threat",
    "profanity": "profanity",
    "off_topic": "off_topic",
}


def likeliest_rule(comment: Mapping[Any, Any]) -> str:
    labels = comment["labels"].split("|")
    return next((_RULE_BY_LABEL[label] for label in labels if label in _RULE_BY_LABEL), "other")


def marked_spans(comment: Mapping[Any, Any]) -> list[dict[str, Any]]:
    """The spans as a moderator corrected them, or else the model's."""
    return list(
        comment["spans"] if comment["corrected_spans"] is None else comment["corrected_spans"]
    )


def statement_of_reasons(comment: Mapping[Any, Any]) -> dict[str, Any] | None:
    """For a stored comment, in its own language. None unless it is rejected."""
    if comment["status"] != "rejected":
        return None
    say = translator(comment["language"])
    rule = comment["rule"] or likeliest_rule(comment)
    words = list(dict.fromkeys(span["text"] for span in marked_spans(comment)))
    rules_url, appeal = text_setting("RULES_URL"), text_setting("APPEAL_CONTACT")
    how = "statement_person" if comment["verdict"] == "accept" else "statement_flagged"
    sentences = [
        say("statement_illegal")
        if rule == "illegal"
        else say("statement_rule", rule=say(f"rule_{rule}")),
        words
        and say("statement_words", words=", ".join(say("quoted", text=word) for word in words)),
        say(how if comment["by_person"] else "statement_automatic"),
        rules_url and say("statement_rules_url", url=rules_url),
        say("statement_appeal_to", contact=appeal) if appeal else say("statement_appeal"),
    ]
    text = " ".join(sentence for sentence in sentences if sentence)
    return {"rule": rule, "words": words, "automatic": not comment["by_person"], "text": text}
