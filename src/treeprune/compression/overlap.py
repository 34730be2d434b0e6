"""Run two stages concurrently, so that one's Python code overlaps the other's matrix products."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

Part = TypeVar("Part")
Intermediate = TypeVar("Intermediate")
Result = TypeVar("Result")
# After each PyTorch call a thread waits this long for the GIL; the default is 5 ms.
_SWITCH_SECONDS = 1e-4


def overlapped(
    parts: Sequence[Part],
    first: Callable[[Part], Intermediate],
    second: Callable[[Intermediate], Result],
) -> list[Result]:
    """Return second(first(part)) for each part.

    Each stage runs in its own thread and uses half of PyTorch's threads.
    """
    threads, interval = torch.get_num_threads(), sys.getswitchinterval()
    if len(parts) < 2 or threads < 2:
        return [second(first(part)) for part in parts]
    stages = [
        ThreadPoolExecutor(1, initializer=_use_threads, initargs=(threads // 2,))
        for _ in (first, second)
    ]
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        begun = [stages[0].submit(first, part) for part in parts]
        return list(stages[1].map(lambda job: second(job.result()), begun))
    finally:
        for stage in stages:
            stage.shutdown(cancel_futures=True)
        sys.setswitchinterval(interval)
        torch.set_num_threads(threads)


def _use_threads(count: int) -> None:
    # A thread's first PyTorch call resets its count to the shared default, so make that call first.
    torch.get_num_threads()
    torch.set_num_threads(count)
