"""A bounded sample of a sequence of frames."""

from typing import Protocol


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


class FrameStore[F: Sized]:
    """Keeps the early frames, the last frame, and every `stride`-th frame between them.

    The frames total at most `max_bytes` and `max_frames`, unless the first and the last alone
    exceed that. Frames may differ in size.
    """

    def __init__(self, max_bytes: float, max_frames: int) -> None:
        self._max_bytes, self._max_frames = max_bytes, max_frames
        self.entries: list[tuple[int, F, int]] = []  # index, frame, size in bytes
        self._byte_count, self._early_count, self._stride = 0, 0, 1

    def add_frame(self, index: int, frame: F) -> None:
        entries = self.entries
        if len(entries) > self._early_count and entries[-1][0] % self._stride:
            self._byte_count -= entries.pop()[2]  # it was kept only as the last frame
        entries.append((index, frame, size := frame.nbytes))
        self._byte_count += size
        if index == self._early_count and (index == 0 or self._is_within_limits(share=3)):
            self._early_count += 1
        while len(entries) > 2 and not self._is_within_limits():
            self._drop_frames()

    def _is_within_limits(self, share: int = 1) -> bool:
        return (
            share * self._byte_count <= self._max_bytes
            and share * len(self.entries) <= self._max_frames
        )

    def _drop_frames(self) -> None:
        middle = slice(self._early_count, -1)
        if self.entries[middle]:
            self._stride *= 2
        else:
            self._early_count -= 1
            del self.entries[self._early_count]
        self.entries[middle] = [e for e in self.entries[middle] if e[0] % self._stride == 0]
        self._byte_count = sum(size for _, _, size in self.entries)
