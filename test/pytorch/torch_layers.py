"""The PyTorch call that a benchmark's name stands for, for the axes that layers.txt uses."""

from collections.abc import Callable

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

Axes = dict[str, str]
Call = Callable[[], object]

TYPES = {
    "fp16": torch.float16,
    "bf16": torch.bfloat16,
    "fp32": torch.float32,
    "fp64": torch.float64,
    "complex64": torch.complex64,
}


def random(axes: Axes, *shape: int) -> torch.Tensor:
    dtype = TYPES[axes.get("type", "fp32")]
    return torch.empty(shape, dtype=dtype, device="cuda").uniform_(-1, 1)


def extents(axes: Axes, axis: str) -> list[int]:
    numbers = [int(part) for part in axes.get(axis, "1").split("x")]
    return numbers * (int(axes.get("dims", 2)) // len(numbers))


def convolution(_variant: str, axes: Axes) -> Call:
    size, window, stride, dilation = (
        extents(axes, axis) for axis in ("size", "filter_size", "stride", "dilation")
    )
    size[-1] = int(axes.get("width", size[-1]))
    same = [step * (taps - 1) // 2 for step, taps in zip(dilation, window)]
    padding = extents(axes, "padding") if "padding" in axes else same
    channels, groups = int(axes["channels"]), int(axes.get("groups", 1))
    x = random(axes, int(axes["batch"]), channels, *size)
    w = random(axes, int(axes["filters"]), channels // groups, *window)
    if axes["layout"] == "nhwc":
        x, w = (each.contiguous(memory_format=torch.channels_last) for each in (x, w))
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.deterministic = "deterministic" in axes
    how = (stride, padding, dilation, False, [0] * len(size), groups)
    if axes["pass"] == "forward":
        return lambda: torch.convolution(x, w, None, *how)
    y = torch.convolution(x, w, None, *how).uniform_(-1, 1)
    wanted = [axes["pass"] == "data_grad", axes["pass"] == "filter_grad", False]
    return lambda: torch.ops.aten.convolution_backward(y, x, w, None, *how, wanted)


def product(_variant: str, axes: Axes) -> Call:
    m, n, k = (int(axes[axis]) for axis in "mnk")
    batch = [int(axes["batch"])] if "batch" in axes else []

    # A column-major matrix is its own transpose in PyTorch.
    def transpose_of(rows: int, columns: int, transposed: bool, leading: str) -> torch.Tensor:
        width, lines = (columns, rows) if transposed else (rows, columns)
        stored = random(axes, *batch, lines, int(axes.get(leading, width)))[..., :width]
        return stored.mT if transposed else stored

    a = transpose_of(m, k, axes["trans"][0] == "t", "lda")
    b = transpose_of(k, n, axes["trans"][1] == "t", "ldb")
    bias = random(axes, m)
    c = random(axes, n, m)
    return {
        "none": (lambda: c.addmm_(b, a)) if "beta" in axes else (lambda: b @ a),
        "bias": lambda: functional.linear(b, a.mT, bias),
        "gelu_bias": lambda: torch._addmm_activation(bias, b, a, use_gelu=True),
    }[axes.get("epilogue", "none")]


def transform(variant: str, axes: Axes) -> Call:
    shape = [int(axes["batch"]), *extents(axes, "length")]
    dims = list(range(1, len(shape)))
    if variant == "r2c":
        real = random(axes, *shape)
        return lambda: torch.fft.rfftn(real, dim=dims)
    signal = torch.view_as_complex(random(axes, *shape, 2))
    return lambda: torch.fft.fftn(signal, dim=dims)


def attention(_variant: str, axes: Axes) -> Call:
    def operand(prefix: str) -> torch.Tensor:
        heads, length = (int(axes.get(prefix + axis, axes[axis])) for axis in ("heads", "length"))
        batch, size = int(axes["batch"]), int(axes["head_size"])
        if axes.get("layout") == "bshd":
            made = random(axes, batch, length, heads, size).transpose(1, 2)
        else:
            made = random(axes, batch, heads, length, size)
        return made.requires_grad_(axes["pass"] != "inference")

    q, k, v = operand(""), operand("kv_"), operand("kv_")

    def forward() -> torch.Tensor:
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            return functional.scaled_dot_product_attention(
                q, k, v, is_causal=axes.get("mask") == "causal", enable_gqa="kv_heads" in axes
            )

    if axes["pass"] != "backward":
        return forward
    o, gradient = forward(), operand("").detach()
    return lambda: torch.autograd.grad(o, (q, k, v), gradient, retain_graph=True)


def call_of(name: str) -> Call:
    family, variant, *parts = name.split("/")
    families = {
        "ConvLayer": convolution,
        "Matmul": product,
        "Fft": transform,
        "Attention": attention,
    }
    return families[family](variant, dict(part.split(":") for part in parts))
