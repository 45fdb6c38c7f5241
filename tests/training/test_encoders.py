import numpy as np
import onnx
import pytest
import torch
from transformers import AutoConfig, AutoModel, BertConfig, BertModel

from comity.errors import InputError
from comity.models.graph import Graph
from comity.training.batches import pad_ids
from comity.training.export import export_graph
from comity.training.frozen import StateMemory, freeze, remembering, shortcut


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


@pytest.mark.parametrize(
    "kind", ["bert", "distilbert", "roberta", "mpnet", "deberta-v2", "modernbert"]
)
@pytest.mark.parametrize("room", [0, 10**6])
def test_frozen_layers_read_a_text_once_and_change_nothing(kind, room):
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    config = AutoConfig.for_model(kind, num_hidden_layers=3, pad_token_id=0, **shape)
    model = AutoModel.from_config(config).eval()
    frozen, read = freeze(model, 2), []
    inner = next(m for m in frozen[0].modules() if isinstance(m, torch.nn.Linear))
    inner.register_forward_pre_hook(lambda _, inputs: read.append(len(inputs[0])))

    def states(texts):
        ids, mask = pad_ids(texts)
        return model(input_ids=ids, attention_mask=mask).last_hidden_state[mask]

    batches = [[[3, 4, 5], [6]], [[6], [7, 8, 3, 4], [3, 4, 5]], [[6]]]
    expected = [states(batch) for batch in batches]
    read.clear()
    with remembering(StateMemory(room)), shortcut(model, frozen):
        torch.testing.assert_close([states(batch) for batch in batches], expected)
    assert read == ([2, 1] if room else [2, 3, 1])
    torch.testing.assert_close(states(batches[0]), expected[0])


def test_one_large_word_vector_does_not_blur_the_others(tmp_path):
    torch.manual_seed(0)
    table = torch.nn.Embedding(2_000, 64).requires_grad_(False)
    table.weight[0] *= 1_000
    ids = np.arange(1, 9)
    export_graph(table, lambda ids: {"logits": table(ids)}, [{"ids": ids}], tmp_path / "m.onnx")
    vectors = Graph(tmp_path / "m.onnx").run(ids=ids)["logits"]
    assert abs(vectors - table.weight[ids].numpy()).max() < 0.02
    assert (tmp_path / "m.onnx").stat().st_size < 1.2 * table.weight.numel()


def test_a_narrow_head_keeps_its_float_weights(tmp_path):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Embedding(9, 64), torch.nn.Linear(64, 64))
    model.head = torch.nn.Linear(64, 3)
    samples = [{"ids": np.arange(9)}]

    def logits(ids):
        return {"logits": model.head(model[:2](ids).mean(1))}

    export_graph(model, logits, samples, tmp_path / "m.onnx")
    weights = onnx.load(tmp_path / "m.onnx").graph.initializer
    assert [w.dims for w in weights if w.data_type == w.INT8 and len(w.dims) == 2] == [[64, 64]]
