"""Ten training steps of a model, for warpwatch to trace.

Usage: models.py resnet|llama|long_llama|audio [profile|unmarked]

It prints the wall time of a step, and with `profile` what PyTorch's profiler
gives as the device time of ten more. With `unmarked` it opens no region, so a
trace has all twenty steps. REPEAT_LAYER=N runs Llama's output layer
N more times in each step.
"""

import gc
import os
import sys
import time
from collections.abc import Callable

import torch
from torch import nn
from torch.nn import functional

STEPS = 10
Model = tuple[nn.Module, Callable[[], torch.Tensor]]


class LlamaLayer(nn.Module):
    def __init__(self, width: int, head_size: int = 128) -> None:
        super().__init__()
        self.head_size = head_size
        self.norms = nn.ModuleList(nn.RMSNorm(width) for _ in range(2))
        self.projections = nn.ModuleList(
            nn.Linear(width, size, bias=False) for size in (width, width // 4, width // 4)
        )
        self.out = nn.Linear(width, width, bias=False)
        self.gate, self.up = (nn.Linear(width, 5632, bias=False) for _ in range(2))
        self.down = nn.Linear(5632, width, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        normed = self.norms[0](x)
        q, k, v = (
            project(normed).unflatten(-1, (-1, self.head_size)).transpose(1, 2)
            for project in self.projections
        )
        heads = functional.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
        x = x + self.out(heads.transpose(1, 2).flatten(2))
        normed = self.norms[1](x)
        return x + self.down(functional.silu(self.gate(normed)) * self.up(normed))


def llama(batch: int, length: int) -> Model:
    layers = nn.Sequential(nn.Embedding(8192, 2048), *(LlamaLayer(2048) for _ in range(4)))
    head = nn.Linear(2048, 8192, bias=False)
    tokens = torch.randint(8192, (batch, length))

    def loss() -> torch.Tensor:
        hidden = layers(tokens)
        for _ in range(int(os.environ.get("REPEAT_LAYER", 0))):
            head(hidden)
        return functional.cross_entropy(head(hidden).flatten(0, 1), tokens.flatten())

    return nn.ModuleList([layers, head]).bfloat16(), loss


def resnet() -> Model:
    from torchvision.models import resnet50

    model = resnet50().bfloat16().to(memory_format=torch.channels_last)
    images = torch.randn(32, 3, 224, 224).bfloat16().to(memory_format=torch.channels_last)
    labels = torch.randint(1000, (32,))
    return model, lambda: functional.cross_entropy(model(images), labels)


def audio() -> Model:
    model = nn.Sequential(
        nn.Conv1d(257, 256, 7, padding=3),
        nn.GELU(),
        nn.ConvTranspose1d(256, 128, 16, stride=8, padding=4),
        nn.GELU(),
        nn.Conv1d(128, 128, 3, dilation=3),
    )
    samples, window = torch.randn(8, 160_000), torch.hann_window(512)

    def loss() -> torch.Tensor:
        spectrum = torch.stft(samples, 512, 160, window=window, return_complex=True)
        return model(spectrum.abs().log1p()).square().mean()

    return model, loss


def profile_second_call(work: Callable[[], None]) -> None:
    # The profiler starts before the first call. A pause would let the card cool and run faster.
    with torch.profiler.profile(
        activities=[torch.profiler.ProfilerActivity.CUDA],
        schedule=torch.profiler.schedule(wait=0, warmup=1, active=1, repeat=1),
        acc_events=True,
    ) as profile:
        for _ in range(2):
            work()
            profile.step()
    events = [each for each in profile.events() or [] if each.device_type.name == "CUDA"]
    print(f"profiler: {sum(each.device_time for each in events) / 1e3:.2f} ms")


def main() -> None:
    gc.disable()  # One collection takes as long as several steps.
    torch.manual_seed(0)
    models: dict[str, Callable[[], Model]] = {
        "resnet": resnet,
        "llama": lambda: llama(4, 1024),
        "long_llama": lambda: llama(1, 8192),
        "audio": audio,
    }
    with torch.device("cuda"):
        model, loss = models[sys.argv[1]]()

    def train(steps: int) -> None:
        for _ in range(steps):
            model.zero_grad()
            loss().backward()
            with torch.no_grad():
                weights = list(model.parameters())
                torch._foreach_add_(weights, [each.grad for each in weights], alpha=-1e-4)
        torch.cuda.synchronize()

    if "unmarked" in sys.argv:
        return train(2 * STEPS)
    train(STEPS)
    torch.cuda.profiler.start()
    start = time.perf_counter()
    train(STEPS)
    print(f"wall: {(time.perf_counter() - start) * 1e3 / STEPS:.2f} ms a step")
    torch.cuda.profiler.stop()
    if "profile" in sys.argv:
        profile_second_call(lambda: train(STEPS))


if __name__ == "__main__":
    main()
