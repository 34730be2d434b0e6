"""Choose the PyTorch device from the name that a user gives."""

import torch

from treeprune.errors import InputError


def find_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device("cuda" if name == "gpu" else name)
        torch.zeros(1, device=device).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        raise InputError(
            f'The device "{name}" is not available. Choose auto, cpu, or a GPU such as cuda:0.'
        ) from error
    return device
