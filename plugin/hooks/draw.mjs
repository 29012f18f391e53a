// Turns styled text into Claude Code's elements.

/** @import {Elements, Span} from "./client" */

/** @type {Record<string, Omit<Span, "text">>} */
const STYLES = {
  1: { bold: true },
  2: { dimColor: true },
  4: { underline: true },
  31: { color: "error" },
  32: { color: "green" },
  33: { color: "warning" },
  34: { color: "blue" },
  35: { color: "magenta" },
  36: { color: "cyan" },
};
const ESCAPE = "\x1b[";

/**
 * A line as `ctxplan` styles it for a terminal.
 * @param {string} line
 * @returns {Span[]}
 */
export function spansOf(line) {
  const [plain, ...styled] = line.split(ESCAPE);
  let style = {};
  const spans = styled.map((piece) => {
    const end = piece.indexOf("m");
    const code = piece.slice(0, end);
    style = code in STYLES ? { ...style, ...STYLES[code] } : {};
    return { ...style, text: piece.slice(end + 1) };
  });
  return [{ text: plain }, ...spans];
}

/**
 * @param {Elements} elements
 * @param {Span[][]} lines
 */
export function drawLines({ Text }, lines) {
  return lines.map((line) => {
    const spans = line.filter((span) => span.text);
    const texts = spans.map(({ text, color, ...style }) => h(Text, color ? { color, ...style } : style, text));
    return h(Text, null, ...(texts.length > 0 ? texts : [" "]));
  });
}
