"""Prints the JSON Schema of a reply, from which scripts/payload-types writes the board's types."""

import json
from typing import Any

from pydantic import ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from gridsweep.viewmodel.payload.types import Reply

_ARRAY_TYPES = ("Uint8Array", "Uint16Array", "Uint32Array", "Float64Array")


class SchemaGenerator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # each title would become a named type

    def is_instance_schema(self, schema: Any) -> dict[str, Any]:
        return {}  # a numpy array, whose alias names its type


if __name__ == "__main__":
    adapter = TypeAdapter(Reply | None, config=ConfigDict(arbitrary_types_allowed=True))
    schema = adapter.json_schema(schema_generator=SchemaGenerator) | {"title": "Message"}
    schema["$defs"] |= {name: {"tsType": f"globalThis.{name}"} for name in _ARRAY_TYPES}
    event_type = "{ kind: string; [field: string]: unknown }"
    schema["$defs"]["Event"] = {"title": "BoardEvent", "tsType": event_type}
    print(json.dumps(schema))
