"""Runs a large model over many texts, in length order, resuming where it was stopped."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from comity.terminal import progress_bar

TRANSLATOR = "google-t5/t5-small"


def cached_map(
    function: Callable[[list[str]], list[Any]], texts: list[str], cache: Path, characters: int
) -> dict[str, Any]:
    """Each text's answer, computed in batches of about `characters` and kept in `cache`."""
    answers: dict[str, Any] = {}
    if cache.exists():
        lines = cache.read_text(encoding="utf-8").split("\n")[:-1]  # drops a half-written line
        cache.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        answers = dict(map(json.loads, lines))
    batches: list[list[str]] = []
    for text in sorted(set(texts) - answers.keys(), key=lambda text: (len(text), text)):
        if not batches or len(batches[-1]) * (len(text) + 20) > characters:
            batches.append([])
        batches[-1].append(text)
    with cache.open("a", encoding="utf-8") as file, progress_bar() as bar:
        for batch in bar.track(batches, description=cache.stem):
            for text, answer in zip(batch, function(batch), strict=True):
                answers[text] = answer
                print(json.dumps([text, answer]), file=file)
    return answers


def german_translations(texts: list[str], cache: Path) -> dict[str, str]:
    tokenizer = AutoTokenizer.from_pretrained(TRANSLATOR)
    model: Any = AutoModelForSeq2SeqLM.from_pretrained(TRANSLATOR)

    def translate(batch: list[str]) -> list[Any]:
        prompts = [f"translate English to German: {text}" for text in batch]
        inputs = tokenizer(prompts, padding=True, return_tensors="pt")
        longest = len(batch[-1]) // 3 + 8
        output = model.generate(**inputs, max_new_tokens=longest, num_beams=1, do_sample=False)
        return [
            tokenizer.decode(ids, skip_special_tokens=True) if tokenizer.eos_token_id in ids else ""
            for ids in output.tolist()
        ]

    return cached_map(translate, texts, cache, characters=14_000)
