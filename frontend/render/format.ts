// Numbers as text. viewmodel/formatting.py follows the same conventions.
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

const GROUPED = new Intl.NumberFormat("en"); // much faster than toLocaleString

const useMinusSign = (text: string) => text.replace("-", "−");

/** The mantissa and the power of ten, as ["1.2", "×10⁻⁵"]. */
function splitScientific(value: number, decimals: number): string[] {
  const [mantissa, exponent] = value.toExponential(decimals).split("e");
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
    return mantissa.replace(/\.?0*$/, "") + power;
  }
  if (magnitude >= 10 ** digits - 0.5) return useMinusSign(GROUPED.format(Math.round(value)));
  return useMinusSign(String(Number(value.toPrecision(digits))));
}

/** A cell's lines of text. `decimals` is the board's; null selects scientific notation. */
export function formatCell(value: number, decimals: number | null): string[] {
  if (!Number.isFinite(value) || (decimals === null && value === 0)) return [formatNumber(value)];
  if (decimals === null || Math.abs(value) >= 1e7) return splitScientific(value, 1);
  return [useMinusSign(value.toFixed(decimals))];
}

export function formatPercent(probability: number): string {
  if (probability > 0 && probability < 0.001) return "<0.1%";
  if (probability > 0.999 && probability < 1 - 1e-6) return ">99.9%";
  return `${(100 * probability).toFixed(1)}%`;
}

export function formatSigned(value: number): string {
  return (value > 0 ? "+" : "") + formatNumber(value);
}

export type Strings = Record<string, string>;

/** Fill a message's {named} placeholders. */
export function renderMessage(template: string, fields: Record<string, string | number>): string {
  return template.replace(/\{(\w+)\}/g, (_, name) => {
    const value = fields[name];
    return typeof value === "string" || value < 1000 ? String(value) : GROUPED.format(value);
  });
}
