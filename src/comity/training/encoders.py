"""Loads a pretrained encoder and its tokenizer from the Hugging Face hub or a folder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer, BertConfig, PreTrainedConfig

from comity.errors import ModelError
from comity.models.encoding import TextEncoder
from comity.text.cleaning import clean
from comity.text.language import detect_languages

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Small, medium and large.
_BY_LANGUAGE = {
    "de": (_MULTILINGUAL, "distilbert/distilbert-base-german-cased", "deepset/gbert-base"),
    "en": (
        "sentence-transformers/all-MiniLM-L6-v2",
        "distilbert/distilbert-base-uncased",
        "FacebookAI/roberta-base",
    ),
}
_MOST_COMMENTS_FOR_MEDIUM = 50_000


@dataclass(frozen=True)
class Pretrained:
    model: Any
    tokenizer: Any

    @property
    def learning_rate(self) -> float:
        """Narrow models take larger steps."""
        return 1e-4 if self.model.config.hidden_size < 512 else 4e-5

    def text_encoder(self, window: int) -> TextEncoder:
        """Windows of `window` tokens, or of as many as the model has positions for."""
        room = getattr(self.model.config, "max_position_embeddings", 512) - 5
        return TextEncoder(
            Tokenizer.from_str(self.tokenizer.backend_tokenizer.to_str()), min(window, room)
        )


def main_languages(texts: Sequence[str]) -> list[str]:
    """The languages of at least a tenth of the texts."""
    sample = texts[:: max(1, len(texts) // 1000)]
    counts = Counter(detect_languages(clean(text).text).main for text in sample)
    return [code for code, count in counts.most_common() if code and count >= len(sample) / 10]


def default_encoder(texts: Sequence[str], workload: int) -> str:
    """An encoder for the texts' language that gets through `workload` comments on this machine."""
    languages = main_languages(texts)
    if languages not in (["de"], ["en"]):
        return _MULTILINGUAL
    small, medium, large = _BY_LANGUAGE[languages[0]]
    if torch.cuda.is_available():
        return large
    return medium if workload <= _MOST_COMMENTS_FOR_MEDIUM else small


def load_pretrained(name: str, auto_class: Any = AutoModel) -> Pretrained:
    try:
        settings, _ = PreTrainedConfig.get_config_dict(name)
        # Early BERT uploads, deepset/gbert-base among them, name no model type.
        is_early_bert = "model_type" not in settings and "num_hidden_layers" in settings
        config = (BertConfig if is_early_bert else AutoConfig).from_pretrained(name)
        tokenizer = AutoTokenizer.from_pretrained(name, config=config)
        # Plain attention trains faster than the fused kind on a CPU, and exports everywhere.
        model = auto_class.from_pretrained(
            name, config=config, attn_implementation="eager", dtype=torch.float32
        )
    except Exception as error:  # the hub, the tokenizers and the weight readers each have their own
        cause = str(error).strip().split("\n")[0]
        raise ModelError(
            f"Cannot load the encoder {name} ({cause}): give a Hugging Face name or a folder."
        ) from error
    if config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
        raise ModelError(
            f"{name} is not a BERT-class encoder with a fast tokenizer: choose another."
        )
    return Pretrained(model, tokenizer)
