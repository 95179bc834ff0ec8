// Numbers as text. tests/cases/numbers.json holds these and engine/drawing/numbers.py together.
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const TIE_FACTOR = 1 + 2 ** -50; // a tie such as 1.005 rounds away from zero, as on paper

const GROUPED = new Intl.NumberFormat("en"); // much faster than toLocaleString

const useMinusSign = (text: string) => text.replace("-", "−");

/** The mantissa and the power of ten, as ["1.2", "×10⁻⁵"]. */
function splitScientific(value: number, decimals: number): string[] {
  const [mantissa, exponent] = (value * TIE_FACTOR).toExponential(decimals).split("e");
  const digits = exponent.replace(/\d/g, (digit) => SUPERSCRIPTS[+digit]);
  return [useMinusSign(mantissa), `×10${digits.replace("-", "⁻").replace("+", "")}`];
}

/** With significant digits, so that 0.0004 never reads as 0. */
export function formatNumber(value: number, digits = 3): string {
  if (Number.isNaN(value)) return "?";
  if (!Number.isFinite(value)) return value > 0 ? "+∞" : "−∞";
  const magnitude = Math.abs(value);
  if (magnitude === 0) return "0";
  if (magnitude >= 1e9 || magnitude < 1e-4) {
    const [mantissa, power] = splitScientific(value, digits - 1);
    return mantissa.replace(/\.0*$|(\.\d*?)0+$/, "$1") + power;
  }
  if (magnitude * TIE_FACTOR >= 10 ** digits - 0.5)
    return useMinusSign(GROUPED.format(Number((value * TIE_FACTOR).toFixed())));
  return useMinusSign(String(Number((value * (digits < 15 ? TIE_FACTOR : 1)).toPrecision(digits))));
}

/** A cell's lines of text. `decimals` is the board's; null selects scientific notation. */
export function formatCell(value: number, decimals: number | null): string[] {
  if (!Number.isFinite(value) || value === 0) return [formatNumber(value)];
  if (decimals === null || Math.abs(value) >= 1e7)
    return splitScientific(value, 1).filter((line) => line !== "×10⁰");
  return [useMinusSign((value * TIE_FACTOR).toFixed(decimals).replace(/^-(?=[0.]+$)/, ""))];
}

/** A value in a calculation: three digits, with trailing zeros, as on the board. */
export function formatValue(value: number): string {
  const magnitude = Math.abs(value);
  if (Number.isInteger(value) || !(magnitude >= 0.1 && magnitude < 1000))
    return formatNumber(value);
  return formatCell(value, magnitude < 1 ? 3 : magnitude < 10 ? 2 : 1)[0];
}

/** Never rounds a risk to 0%, nor a near certainty to 100%. */
export function formatPercent(probability: number): string {
  if (probability >= 0.9995 && probability < 1 - 1e-9) return ">99.9%";
  if (probability > 0 && probability < 1e-4) return "<0.01%";
  return `${formatNumber(100 * probability, probability > 0.01 ? 3 : 2)}%`;
}

export function formatSigned(value: number): string {
  return (value > 0 && value < Infinity ? "+" : "") + formatNumber(value);
}

export type Strings = Record<string, string>;

/** Fill a message's {named} placeholders. */
export function renderMessage(template: string, fields: Record<string, string | number>): string {
  return template.replace(/\{(\w+)\}/g, (_, name) => {
    const value = fields[name];
    return typeof value === "string" || value < 1000 ? String(value) : GROUPED.format(value);
  });
}
