"""Cuts a multilingual encoder down to German and English, and to fewer layers."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from typing import Any

import numpy as np
import torch
from scipy.special import logsumexp, softmax
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

from comity.text.words import COMMON_WORDS_FILE, common_words
from comity.training.encoders import Pretrained, load_pretrained
from recipes.bundled.contrasts import Phrases
from recipes.bundled.english_teacher import MODEL as ENGLISH_TEACHER
from recipes.bundled.german_teacher import ENCODER as GERMAN_TEACHER
from recipes.bundled.sources import Row

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS = 8
_SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
# Emoji that the encoder lacks start out from a word of like meaning.
_NEW_EMOJI = {"🖕": "fuck", "💩": "shit", "🤮": "disgusting", "🤬": "angry", "🔪": "kill"}


def write_common_words(rows: list[Row]) -> None:
    """Words that several rows use, for language detection and for seeing through disguises."""
    words = set()
    for language, least in (("en", 5), ("de", 3)):
        counts = Counter(
            word
            for row in rows
            if row.language == language and row.source != "dynahate"  # misspells on purpose
            for word in set(re.findall(r"\w+", re.sub(r"[@#]\w+|http\S+", "", row.text.lower())))
        )
        words |= {word for word, count in counts.items() if count >= least}
        words |= Phrases.of(language).abusive_words().keys()
    for row in rows:
        if row.source in ("written", "lookalikes"):
            words |= {w for s, e, _ in row.spans or [] for w in row.text[s:e].lower().split()}
    plain = (w for w in words if re.fullmatch(r"[a-zäöüß]+", w) and not re.search(r"(.)\1\1", w))
    COMMON_WORDS_FILE.write_text("\n".join(sorted(plain)) + "\n", encoding="utf-8")
    common_words.cache_clear()


def small_encoder(texts: list[str]) -> Pretrained:
    """The lower layers, with the pieces that `texts` and the teachers' own words need.

    Pieces that differ only in case are merged, so that shouting and German written in lower case
    read like any other text.
    """
    source = load_pretrained(ENCODER)
    embeddings = source.model.get_input_embeddings().weight.detach().numpy()
    original = json.loads(source.tokenizer.backend_tokenizer.to_str())["model"]["vocab"]
    spellings = defaultdict(list)
    for index, (piece, score) in enumerate(original[len(_SPECIAL) : -1], len(_SPECIAL)):
        spellings[piece.lower()].append((index, score))
    for emoji, word in _NEW_EMOJI.items():
        spellings[emoji] = [(index, -14.0) for index in source.tokenizer(word)["input_ids"][1:-1]]
    scores = {piece: float(logsumexp([s for _, s in found])) for piece, found in spellings.items()}

    words = [
        w
        for name in (ENGLISH_TEACHER, GERMAN_TEACHER)
        for w in load_pretrained(name).tokenizer.get_vocab()
    ]
    encodings = _tokenizer(scores).encode_batch(texts + words, add_special_tokens=False)
    used = {piece for encoding in encodings for piece in encoding.tokens}
    kept = {
        piece: round(score, 3)
        for piece, score in scores.items()
        if (len(piece) == 1 and _is_familiar(piece))
        or (piece in used and all(map(_is_familiar, piece)))
    }
    rows = list(embeddings[: len(_SPECIAL)])
    for piece in kept:
        indices, weights = zip(*spellings[piece], strict=True)
        rows.append(softmax(weights) @ embeddings[list(indices)])

    model = cut(source.model, torch.tensor(np.array(rows)).float())
    return Pretrained(model, PreTrainedTokenizerFast(tokenizer_object=_tokenizer(kept)))


def cut(model: Any, embeddings: torch.Tensor) -> Any:
    """The lower layers of `model` over these word embeddings, which stay frozen."""
    model.set_input_embeddings(torch.nn.Embedding.from_pretrained(embeddings))
    model.encoder.layer = model.encoder.layer[:LAYERS]
    model.pooler = None
    model.config.update({"vocab_size": len(embeddings), "num_hidden_layers": LAYERS})
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0  # soft targets regularise enough, and dropout costs a fifth of the time
    return model


def _is_familiar(character: str) -> bool:
    return character < "ɐ" or unicodedata.category(character)[0] in "SP"


def _tokenizer(scores: dict[str, float]) -> Tokenizer:
    pieces = [(piece, 0.0) for piece in _SPECIAL] + list(scores.items())
    # Renamed with a capital, which lower-cased text can never spell.
    pieces[: len(_SPECIAL)] = [(piece.upper(), 0.0) for piece in _SPECIAL]
    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=_SPECIAL.index("<unk>")))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<S> $A </S>", special_tokens=[("<S>", 0), ("</S>", 2)]
    )
    return tokenizer
