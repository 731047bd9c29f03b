"""A small Llama with random weights generates so many tokens. It marks no region.

Usage: generate.py TOKENS
"""

import sys

import torch
from transformers import LlamaConfig, LlamaForCausalLM

if __name__ == "__main__":
    tokens = int(sys.argv[1])
    sizes = {"hidden_size": 512, "intermediate_size": 1024, "num_attention_heads": 8}
    with torch.device("cuda"):
        model = LlamaForCausalLM(LlamaConfig(num_hidden_layers=6, **sizes)).bfloat16().eval()
        model.generate(torch.randint(1000, (1, 20)), min_new_tokens=tokens, max_new_tokens=tokens)
