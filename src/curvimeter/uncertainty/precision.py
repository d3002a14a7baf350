"""The backbone's number format. Heads and geometry never go below float32."""

import torch


def resolve_precision(precision: str) -> str:
    """`auto` is bfloat16 where the hardware has it: emulating it is slower than float32."""
    if precision != "auto":
        return precision
    if torch.cuda.is_available():
        return "bfloat16" if torch.cuda.is_bf16_supported() else "float32"
    return "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"
