// The lines of the bar above the prompt. They change at every turn and with the width, when no process is to run, so
// they are laid out here.

/** @import {Bar, Part, Quota, Span} from "./client" */

const QUOTAS = new Map([
  ["five_hour", "5-hour"],
  ["seven_day", "weekly"],
]);
/** From here on, a quota stands out and says when it resets. */
const HIGH_QUOTA_PERCENT = 80;
/** With less than this share of the window left before it compacts, the room stands out. */
const LITTLE_ROOM = 0.1;
/** The gauge takes this share of the width, and so keeps its size while the labels change. */
const GAUGE_SHARE = 0.22;
const DOT = { text: " · ", dimColor: true };

/**
 * @param {Bar} bar
 * @param {{tokens?: number, quotas: Quota[], now: number}} live what the client has measured since
 * @param {number} columns
 * @returns {Span[][]}
 */
export function barLines(bar, { tokens = bar.tokens, quotas, now }, columns) {
  const isCold = bar.cachedUntil === null || bar.cachedUntil <= now;
  const facts = [room(bar, tokens), cache(bar, isCold), ...quotas.map(quota)].filter((fact) => fact !== undefined);
  const lines = [fill(bar, tokens, columns), fitted(facts, columns)];
  return isCold && bar.coldNote ? [...lines, [{ text: bar.coldNote, color: "warning" }]] : lines;
}

/** @param {Part[]} parts */
function total(parts) {
  return parts.reduce((sum, part) => sum + part.tokens, 0);
}

/**
 * How full the window is, and with what. The smallest parts lose their labels first.
 * @param {Bar} bar
 * @param {number} tokens
 * @param {number} columns
 * @returns {Span[]}
 */
function fill(bar, tokens, columns) {
  const head = [
    { text: `Context ${Math.round((100 * tokens) / bar.window)}%`, bold: true },
    { text: ` of ${thousands(bar.window)} ` },
  ];
  // The parts are estimates, and the total is measured.
  const counted = Math.min(tokens, bar.tokens);
  const scaled = bar.parts.map((part) => ({ ...part, tokens: (part.tokens * counted) / total(bar.parts) }));
  const parts = [...scaled, { label: "recent", tokens: tokens - counted }].filter((part) => part.tokens >= 500);
  const largest = parts.toSorted((one, other) => other.tokens - one.tokens);
  const drawn = gauge(parts, bar.window, Math.round(columns * GAUGE_SHARE));
  for (let count = parts.length; count >= 0; count--) {
    const line = [...head, ...drawn, ...parts.filter((part) => largest.indexOf(part) < count).flatMap(label)];
    if (width(line) <= columns) {
      return line;
    }
  }
  return head.slice(0, 1);
}

/**
 * @param {Part} part
 * @returns {Span[]}
 */
function label({ label, color, tokens }) {
  return [
    { text: " ■", color },
    { text: ` ${label} ${thousands(tokens)}`, dimColor: true },
  ];
}

/**
 * @param {Part[]} parts
 * @param {number} window
 * @param {number} columns
 * @returns {Span[]}
 */
function gauge(parts, window, columns) {
  // The ends are rounded, and not the lengths, so that the whole is right.
  const end = (/** @type {number} */ count) =>
    Math.min(columns, Math.ceil((columns * total(parts.slice(0, count))) / window));
  const used = parts.map(({ color }, place) => ({ text: "█".repeat(end(place + 1) - end(place)), color }));
  return [...used, { text: "░".repeat(columns - end(parts.length)), dimColor: true }];
}

/**
 * A fact in full, and in short.
 * @typedef {{long: string, short: string, standsOut: boolean}} Fact
 */

/**
 * @param {Bar} bar
 * @param {number} tokens
 * @returns {Fact}
 */
function room({ compactsAt, window }, tokens) {
  const left = Math.max(0, (compactsAt ?? window) - tokens);
  const standsOut = left < window * LITTLE_ROOM;
  if (compactsAt === null) {
    return { long: `Room for ${thousands(left)} more tokens`, short: `${thousands(left)} free`, standsOut };
  }
  if (left === 0) {
    return { long: "Compacts at the next prompt", short: "Compacts next", standsOut };
  }
  return { long: `Compacts in ${thousands(left)} tokens`, short: `Compacts in ${thousands(left)}`, standsOut };
}

/**
 * The bar is not drawn again while the session is idle, so it gives a time and no countdown.
 * @param {Bar} bar
 * @param {boolean} isCold
 * @returns {Fact | undefined}
 */
function cache({ cachedUntil, coldNote }, isCold) {
  if (cachedUntil === null && !coldNote) {
    return undefined;
  }
  if (isCold || cachedUntil === null) {
    return { long: "cache cold", short: "cache cold", standsOut: Boolean(coldNote) };
  }
  return { long: `cache warm until ${clock(new Date(cachedUntil))}`, short: "cache warm", standsOut: false };
}

/**
 * @param {Quota} quota
 * @returns {Fact | undefined}
 */
function quota({ kind, percentUsed, resetsAt }) {
  const name = QUOTAS.get(kind);
  if (!name) {
    return undefined;
  }
  const used = `${Math.round(percentUsed)}%`;
  const standsOut = percentUsed >= HIGH_QUOTA_PERCENT;
  const reset = standsOut && resetsAt ? new Date(resetsAt) : undefined;
  const until = reset ? `, resets ${reset.toDateString().slice(0, 3)} ${clock(reset)}` : "";
  return { long: `${name} quota ${used} used${until}`, short: `${name} quota ${used}`, standsOut };
}

/**
 * The facts are shortened from the last one on, and then those are dropped that don't stand out.
 * @param {Fact[]} facts
 * @param {number} columns
 * @returns {Span[]}
 */
function fitted(facts, columns) {
  const shown = facts.map(({ long, short, standsOut }) => ({
    short,
    span: standsOut ? { text: long, color: "warning" } : { text: long, dimColor: true },
  }));
  const line = () => shown.flatMap(({ span }) => [DOT, span]).slice(1);
  for (const { span, short } of shown.toReversed()) {
    span.text = width(line()) > columns ? short : span.text;
  }
  while (width(line()) > columns) {
    shown.splice(
      shown.findLastIndex(({ span }) => span.dimColor),
      1,
    );
  }
  return line();
}

/** @param {Span[]} spans */
function width(spans) {
  return spans.reduce((sum, span) => sum + span.text.length, 0);
}

/** @param {number} tokens */
function thousands(tokens) {
  return tokens < 999_500 ? `${Math.round(tokens / 1000)}k` : `${Math.round(tokens / 10_000) / 100}M`;
}

/** @param {Date} time */
function clock(time) {
  return time.toTimeString().slice(0, 5);
}
