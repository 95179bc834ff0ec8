import assert from "node:assert/strict";
import { test } from "node:test";
import * as format from "../../frontend/render/format.ts";
import cases from "../cases/numbers.json" with { type: "json" };

const NON_FINITE: Record<string, number> = { inf: Infinity, "-inf": -Infinity, nan: Number.NaN };
const FORMATTERS = {
  significant: format.formatNumber,
  cell: (value: number, decimals: number) => format.formatCell(value, decimals).join(""),
  percent: format.formatPercent,
  signed: format.formatSigned,
};

for (const [name, formatter] of Object.entries(FORMATTERS)) {
  test(`${name} numbers match the cases that Python's formatters pass`, () => {
    for (const [value, ...rest] of cases[name as keyof typeof cases]) {
      const expected = rest.pop();
      const number = typeof value === "string" ? NON_FINITE[value] : Number(value);
      assert.equal(formatter(number, rest[0] as number), expected);
    }
  });
}

test("values in a calculation keep trailing zeros", () => {
  const expected = ["0.500", "2.10", "−12.0", "3", "0.0123"];
  assert.deepEqual([0.5, 2.1, -12.04, 3, 0.01234].map(format.formatValue), expected);
});

test("message fields are substituted once", () => {
  const fields = { name: "{count}", count: 1234 };
  assert.equal(format.renderMessage("{name}: {count}", fields), "{count}: 1,234");
});
