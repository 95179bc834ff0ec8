// Decodes the bytes that viewmodel/payload/codec.py encodes.
const ARRAY_TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float64: Float64Array,
};

interface ArrayPointer {
  arrayType: keyof typeof ARRAY_TYPES;
  offset: number;
  length: number;
}

export function decodeMessage<Message>(bytes: Uint8Array): Message {
  const jsonLength = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const buffer = new Uint8Array(bytes.subarray(4 + jsonLength)).buffer; // copied, to align it
  // Unlike JSON.parse's reviver, this skips long lists of numbers.
  const resolvePointers = (value: unknown): unknown => {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value) && typeof value[0] === "number") return value;
    if ("arrayType" in value) {
      const { arrayType, offset, length } = value as ArrayPointer;
      return new ARRAY_TYPES[arrayType](buffer, offset, length);
    }
    const fields = value as Record<string, unknown>;
    for (const key of Object.keys(fields)) fields[key] = resolvePointers(fields[key]);
    return value;
  };
  const json = new TextDecoder().decode(bytes.subarray(4, 4 + jsonLength));
  return resolvePointers(JSON.parse(json)) as Message;
}

/** One frame's `count` numbers, from the high words of their float64s. */
export function decodeFloats(highWords: Uint32Array, frameIndex: number, count: number) {
  const words = new Uint32Array(2 * count);
  for (let i = 0; i < count; i++) words[2 * i + 1] = highWords[frameIndex * count + i];
  return new Float64Array(words.buffer);
}

export const createScriptUrl = (source: BlobPart) =>
  URL.createObjectURL(new Blob([source], { type: "text/javascript;charset=utf-8" }));
