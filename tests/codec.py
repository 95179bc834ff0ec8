"""Reads the messages of viewmodel/payload/codec.py, as the board does."""

import json

import numpy as np


def decode_message(data):
    """Arrays come back flat."""
    end = 4 + int.from_bytes(data[:4], "little")

    def resolve_pointer(fields):
        if "arrayType" not in fields:
            return fields
        return np.frombuffer(data, fields["arrayType"], fields["length"], end + fields["offset"])

    return json.loads(data[4:end], object_hook=resolve_pointer)


def decode_floats(high_words):
    return (high_words.astype(np.uint64) << np.uint64(32)).view(np.float64)
