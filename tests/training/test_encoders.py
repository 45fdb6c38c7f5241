import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel

from comity.errors import InputError
from comity.models.graph import Graph
from comity.training.encoders import freeze
from comity.training.export import export_graph


def bert():
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    return BertModel(BertConfig(vocab_size=9, num_hidden_layers=3, **shape))


@pytest.mark.parametrize("layers", [0, 1, 3])
def test_only_the_upper_layers_learn(layers):
    model = bert()
    freeze(model, layers)
    learning = [layer.output.dense.weight.requires_grad for layer in model.encoder.layer]
    assert learning == [False] * layers + [True] * (3 - layers)
    assert not model.get_input_embeddings().weight.requires_grad


@pytest.mark.parametrize("layers", [-1, 4])
def test_layers_that_are_not_there_are_refused(layers):
    with pytest.raises(InputError, match="give 0 to 3"):
        freeze(bert(), layers)


def test_one_large_word_vector_does_not_blur_the_others(tmp_path):
    torch.manual_seed(0)
    table = torch.nn.Embedding(2_000, 64).requires_grad_(False)
    table.weight[0] *= 1_000
    ids = np.arange(1, 9)
    export_graph(table, lambda ids: {"logits": table(ids)}, [{"ids": ids}], tmp_path / "m.onnx")
    vectors = Graph(tmp_path / "m.onnx").run(ids=ids)["logits"]
    assert abs(vectors - table.weight[ids].numpy()).max() < 0.02
    assert (tmp_path / "m.onnx").stat().st_size < 1.2 * table.weight.numel()
