"""A recording on its way from the browser's worker: deflated JSON, in base64."""

import json
import zlib
from base64 import b64decode, b64encode

from ...engine.analysis.programs.recordings import Recording, dump_recording, load_recording
from ...engine.analysis.programs.setups import ProgramSetup

MAX_OUTPUT_LENGTH = 4000  # characters that a program prints
_MAX_UNPACKED_BYTES = 12_000_000  # above the limits of a recording


def pack_recording(recording: Recording) -> str:
    return b64encode(zlib.compress(json.dumps(dump_recording(recording)).encode(), 1)).decode()


def unpack_recording(text: str, setup: ProgramSetup) -> Recording:
    """Raises ValueError unless `text` is a recording of `setup`, within every limit."""
    try:
        data = json.loads(zlib.decompressobj().decompress(b64decode(text), _MAX_UNPACKED_BYTES))
    except (zlib.error, RecursionError) as error:
        raise ValueError(f"The recording is not deflated JSON: {error}") from None
    return load_recording(data, setup)
