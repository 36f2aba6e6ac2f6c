"""Where a local model runs. No GPU is needed: its faults are made up, or are those of torch's meta device."""

import pytest
import torch
import transformers

from wrangler.lms.local import pace, weights

TOKENS = torch.tensor([[3, 9, 4]])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    sizes = {"vocab_size": 16, "hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.LlamaConfig(**sizes, num_hidden_layers=1)
    transformers.AutoModelForCausalLM.from_config(config).half().save_pretrained(folder)
    return folder


def load(folder, monkeypatch, device):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: device and torch.device(device))
    return weights.load_network(folder, pack=False)


@pytest.mark.parametrize("fault", [None, torch.OutOfMemoryError("out of memory"), TypeError("no bfloat16")])
def test_a_device_that_fails_leaves_the_model_whole_on_the_processor(folder, monkeypatch, fault):
    expected = load(folder, monkeypatch, None)(TOKENS).logits

    def move_a_part(network, device):
        network.lm_head.to(device)
        raise fault

    if fault:
        monkeypatch.setattr(transformers.LlamaForCausalLM, "to", move_a_part)
    # The meta device takes any weights and computes nothing, like a card with no kernels.
    assert torch.equal(load(folder, monkeypatch, "meta")(TOKENS).logits, expected)


@pytest.mark.parametrize(("room", "dtype"), [(1024, torch.float16), (2**60, torch.float32)])
def test_a_device_is_kept_only_with_room_to_work(folder, monkeypatch, room, dtype):
    """On a device the weights stay as stored; the processor's own path makes them float32."""
    monkeypatch.setattr(weights, "_WORKING_BYTES", room)
    assert load(folder, monkeypatch, "cpu").dtype == dtype


def test_each_size_of_model_has_its_own_pace():
    pace.note(3e9, 1000, 100)
    pace.note(3e8, 1000, 1)
    assert [pace.seconds(size, 1000) for size in (3e9, 3e8, 6e8)] == pytest.approx([100, 1, 2])
