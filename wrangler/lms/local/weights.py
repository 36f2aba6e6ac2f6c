"""Load a network in the number type and weight layout that this device multiplies fastest."""

import gc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM

Multiply = Callable[[torch.Tensor], torch.Tensor]

# Beside the weights, a GPU must have room for the rows in flight.
_WORKING_BYTES = 2**30


class PackedLinear(torch.nn.Module):
    def __init__(self, multiply: Multiply) -> None:
        super().__init__()
        self.multiply = multiply

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return self.multiply(values)


def load_network(folder: Path, *, pack: bool) -> Any:
    """`pack` swaps out the linear layers, which suits only architectures that never look inside them."""
    network = _read(folder)
    if device := torch.accelerator.current_accelerator(check_available=True):
        if _runs_on(network, device):
            return network
        # Some weights may have moved, and a card that has failed may not hand them back.
        del network
        gc.collect()
        with suppress(RuntimeError):
            torch.accelerator.empty_cache()
        network = _read(folder)
    stored_in_half = network.dtype.itemsize == 2
    in_bfloat16 = network.dtype == torch.bfloat16 and _multiplies_bfloat16()
    if pack and stored_in_half and not in_bfloat16 and "fbgemm" in torch.backends.quantized.supported_engines:
        _replace_linears(network, _pack_half)
        return network.float()
    network = network if in_bfloat16 else network.float()
    if (
        pack
        and torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    ):
        _replace_linears(network, _pack_onednn)
    return network


def _read(folder: Path) -> Any:
    return AutoModelForCausalLM.from_pretrained(
        folder, dtype="auto", use_safetensors=True, trust_remote_code=False
    ).requires_grad_(False)


def _runs_on(network: Any, device: torch.device) -> bool:
    """Move the network and try it. Torch also offers cards that it has no kernels for, and small ones."""
    try:
        network.to(device)
        logits = network(input_ids=torch.zeros(1, 2, dtype=torch.long, device=device), use_cache=False).logits
        torch.empty(_WORKING_BYTES, dtype=torch.uint8, device=device)
        # Kernels fail late, so a result must be read back.
        return not logits.isnan().any().item()
    except RuntimeError, TypeError:  # Apple's GPUs refuse a number type with a TypeError.
        return False


def _multiplies_bfloat16() -> bool:
    """Emulated bfloat16 is slower than float32, so it takes the real instructions."""
    return bool(torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def _pack_half(layer: torch.nn.Linear) -> Multiply:
    """16-bit weights, 32-bit arithmetic: the answers of float32 at half its memory traffic."""
    bias = None if layer.bias is None else layer.bias.float()
    packed = torch.ops.quantized.linear_prepack_fp16(layer.weight.float(), bias)
    return lambda values: torch.ops.quantized.linear_dynamic_fp16(values, packed)


def _pack_onednn(layer: torch.nn.Linear) -> Multiply:
    packed, bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight, 64), layer.bias
    return lambda values: torch.ops.mkldnn._linear_pointwise(values, packed, bias, "none", [], "")


def _replace_linears(network: torch.nn.Module, pack: Callable[[torch.nn.Linear], Multiply]) -> None:
    def replace(name: str) -> None:
        network.set_submodule(name, PackedLinear(pack(network.get_submodule(name))))  # type: ignore[arg-type]

    # The largest first, so that no thread is left working alone at the end.
    layers = {
        name: layer.weight.numel()
        for name, layer in network.named_modules()
        if type(layer) is torch.nn.Linear
    }
    with ThreadPoolExecutor(min(4, torch.get_num_threads())) as threads:
        list(threads.map(replace, sorted(layers, key=layers.__getitem__, reverse=True)))
