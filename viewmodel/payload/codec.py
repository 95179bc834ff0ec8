"""A message as bytes: the JSON's length, the JSON, and the arrays that it points to."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def encode_message(message: Mapping[str, Any]) -> bytes:
    buffer, offsets = bytearray(), dict[int, int]()

    def append_array(array: Any) -> Any:
        if not isinstance(array, np.ndarray):
            return array.item()
        if id(array) not in offsets:  # every card points to the same cells
            buffer.extend(bytes(-len(buffer) % 8))  # typed arrays must be aligned
            offsets[id(array)] = len(buffer)
            buffer.extend(array.tobytes())
        return {"arrayType": array.dtype.name, "offset": offsets[id(array)], "length": array.size}

    text = json.dumps(message, default=append_array, separators=(",", ":"), allow_nan=False)
    return len(text).to_bytes(4, "little") + text.encode() + buffer


def encode_floats(values: NDArray[Any]) -> NDArray[np.uint32]:
    """The high word of each float64: six digits, and the exponent range that float32 lacks.

    It rounds away from zero, so that a tie such as 7.315 is shown as Python shows it.
    """
    bits = np.ascontiguousarray(values, float).view(np.uint64)
    return ((bits + np.uint64((1 << 32) - 1)) >> np.uint64(32)).astype(np.uint32)
