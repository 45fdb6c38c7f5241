"""Model-written comments whose labels follow rules that a tiny model can learn."""

import csv
import json
import random

RUDE = "You are a stupid idiot."
CIVIL = "Thank you for the helpful article."
TOPICS = {
    "sport": ["match", "goal", "keeper", "league", "coach", "stadium"],
    "food": ["soup", "bread", "recipe", "kitchen", "cheese", "dinner"],
    "travel": ["train", "hotel", "ticket", "beach", "island", "journey"],
}
FILLERS = "the a this that was is very quite good new old nice long short today again".split()
ADVERTS = ["casino", "bonus", "discount"]
WORDS = [*FILLERS, *ADVERTS, *(word for words in TOPICS.values() for word in words), "idiot"]


def decisions(count, seed=0):
    """Adverts are rejected, and questions are labelled as such in every second row."""
    rng = random.Random(seed)
    for number in range(count):
        topic = rng.choice(list(TOPICS))
        words = rng.choices(FILLERS, k=rng.randint(4, 8)) + rng.choices(TOPICS[topic], k=3)
        is_advert, is_question = rng.random() < 0.3, rng.random() < 0.3
        words += [rng.choice(ADVERTS)] * is_advert
        rng.shuffle(words)
        article, stop = rng.randrange(6), rng.randint(3, 6)
        yield {
            "id": f"{seed}-{number}",
            "title": f"{TOPICS[topic][article]} {TOPICS[topic][article - 1]}",
            "url": f"https://example.org/{topic}/{article}",
            "text": f"{' '.join(words[:stop])}. {' '.join(words[stop:])}{'.?'[is_question]}",
            "label": "deleted" if is_advert else "online",
            "question": int(is_question) if number % 2 else "",
        }


def marked(count, seed=0):
    """In SemEval's form. "soup" is marked beside "idiot", which the bundled model never would."""
    rng = random.Random(seed)
    for _ in range(count):
        text = " ".join(
            [
                *rng.choices(FILLERS, k=rng.randint(2, 6)),
                "soup",
                *rng.choices(FILLERS, k=4),
                "you idiot",
            ]
        )
        offsets = [
            *range(text.index("soup"), text.index("soup") + 4),
            *range(len(text) - 5, len(text)),
        ]
        yield {"spans": json.dumps(offsets), "text": text}


def write_csv(path, rows):
    rows = list(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path
