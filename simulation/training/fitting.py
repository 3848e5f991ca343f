"""The training loop, with checkpoints, and the export to ONNX."""

import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.utils.data import DataLoader

Batch = tuple[np.ndarray, ...]
Losses = dict[str, Tensor]
_CHECKPOINT_EVERY = 500


def fit(
    network: Any,
    draw: Callable[[np.random.Generator], Batch],
    losses: Callable[..., Losses],
    steps: int,
    checkpoint: Path,
) -> nn.Module:
    """Train on batches of (input, *targets), resuming from `checkpoint` if it exists.

    Muon updates the inner weight matrices: it needs far fewer steps than Adam.
    """
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # Without the processor's own instructions for it, bfloat16 is slower than float32.
    halved = device == "cuda" or torch.cpu._is_avx512_bf16_supported()
    network = network.to(device, memory_format=torch.channels_last).train()
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
    inner = [layer.weight for layer in layers if layer.bias is None]
    rest = [p for p in network.parameters() if all(p is not weight for weight in inner)]
    adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    momenta, start = [torch.zeros_like(weight) for weight in inner], 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, device)
        network.load_state_dict(saved["network"])
        adam.load_state_dict(saved["adam"])
        momenta, start = saved["momenta"], saved["step"]
    totals: dict[str, Tensor] = {}
    remaining: Any = range(start + 1, steps + 1)
    batches = DataLoader(
        remaining,
        batch_size=None,
        collate_fn=lambda step: [torch.from_numpy(a) for a in draw(np.random.default_rng(step))],
        num_workers=max((os.cpu_count() or 1) - 2, 0) * (device == "cuda"),
        pin_memory=device == "cuda",
    )
    for step, batch in zip(remaining, batches, strict=True):
        rate = min(step / 100, 1.0, 1.5 * (1 - step / steps) + 0.01)
        inputs, *targets = (part.to(device, non_blocking=True) for part in batch)
        with torch.autocast(device, torch.bfloat16, enabled=halved):
            outputs = network(inputs.contiguous(memory_format=torch.channels_last))
        parts = losses([output.float() for output in outputs], *targets)
        network.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        adam.param_groups[0]["lr"] = 2e-3 * rate
        adam.step()
        _muon_step(inner, momenta, 0.012 * rate, halved)
        for name, part in parts.items():
            totals[name] = totals.get(name, 0.0) + part.detach() / _CHECKPOINT_EVERY
        if step % _CHECKPOINT_EVERY == 0 or step == steps:
            state = {"network": network.state_dict(), "adam": adam.state_dict()}
            torch.save(state | {"momenta": momenta, "step": step}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            print(checkpoint.stem, step, *(f"{k} {v:.4f}" for k, v in totals.items()), flush=True)
            totals.clear()
    return network.cpu().eval()


@torch.no_grad()
def _muon_step(weights: list[Any], momenta: list[Tensor], rate: float, halved: bool) -> None:
    """Step along the orthogonalised momentum. Torch's own Muon takes no convolutions."""
    for weight, momentum in zip(weights, momenta, strict=True):
        momentum.lerp_(weight.grad, 0.07)
        x = weight.grad.lerp(momentum, 0.93).flatten(1)
        tall = x.shape[0] > x.shape[1]
        x = (x.T if tall else x) / (x.norm() + 1e-9)
        x = x.bfloat16() if halved else x
        for _ in range(4):
            gram = x @ x.T
            x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
        weight.mul_(1 - 0.03 * rate).sub_((x.T if tall else x).reshape(weight.shape), alpha=rate)


def to_onnx(network: Any, example: np.ndarray, free_axes: tuple[int, ...] = (0,)) -> np.ndarray:
    """The network's ONNX bytes as an array, ready for a model file."""
    buffer = io.BytesIO()
    torch.onnx.export(
        network.to(memory_format=torch.contiguous_format),
        (torch.from_numpy(example),),
        buffer,
        input_names=["input"],
        output_names=list(network.outputs),
        dynamic_axes={"input": {axis: f"axis{axis}" for axis in free_axes}},
        opset_version=13,
        dynamo=False,
    )
    return np.frombuffer(_halved(onnx.load_from_string(buffer.getvalue())), np.uint8)


def _halved(model: onnx.ModelProto) -> bytes:
    """With large weights stored as float16. They are cast back once, when the model is loaded."""
    for weight in model.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and len(weight.dims) > 1:
            name, values = weight.name, numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(values, f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return model.SerializeToString()
