// The briefing and `recall` for Claude; the bar and /ctx for the user alone. An ordinary prompt starts no process.
// Claude Code lets `$` cross no import, so all that calls it is in this file.

/** @import {Bar, Client, Compaction, Event, Handler, Message, Next, Offer, On} from "./client" */
/** @import {Options, Outcome, Quota, Report, Timer, Usage} from "./client" */

import { barLines } from "./bar.mjs";
import { drawLines, spansOf } from "./draw.mjs";

const RECALL = {
  name: "recall",
  description:
    "Searches this whole session, also what compaction has taken out of your context: prompts, files as you saw " +
    "them, commands, output, web pages and subagents' reports. Gives short passages with their sources.",
  inputSchema: {
    type: "object",
    properties: {
      query: { type: "string", description: 'Words, a name, a path, or "prompt 3"' },
      page: { type: "integer", minimum: 1 },
    },
    required: ["query"],
  },
  isReadOnly: true,
  isConcurrencySafe: true,
};
const CTX = {
  name: "ctx",
  description: "What fills the window, and what a compaction would keep. It costs no tokens",
  argumentHint: "[context | compact FOCUS | why TEXT | plan | --help]",
};
/** The bar's parts are counted anew when the window has moved by this share of its size. */
const RECOUNT_SHARE = 0.05;
/** The margin of a report, in columns. */
const INDENT = 2;

/** @type {Options} */
let options = {};
/**
 * The answer for the compaction that is under way, until it is delivered.
 * @type {Compaction | undefined}
 */
let pending;
/** Whether a compaction may still lack its briefing, as after a partial summary or a restart. */
let mayOweBriefing = false;
/**
 * The last message that a rewind has left, until the transcript shows that.
 * @type {string | undefined}
 */
let rewoundTo;
/** @type {Bar | undefined} */
let bar;
/** Whether the window has been compacted with no forecast of its parts. */
let isUncounted = false;
/** @type {{tokens?: number, quotas: Quota[]}} */
const measured = { quotas: [] };
/** @type {Timer | undefined} */
let cacheTimer;
/** @type {Offer[]} */
let offers = [];
/**
 * The reports of this run with their colours, by the text that the transcript has for each.
 * @type {Map<string, string>}
 */
const styled = new Map();

// The binary

/**
 * @param {Client} $
 * @param {string[]} words
 * @param {object} [message]
 */
async function ctxplan($, words, message) {
  const root = $.plugin.root;
  const exe = `${root}/libexec/ctxplan.exe`;
  const program = root.startsWith("/") ? `${root}/libexec/ctxplan` : (await $.fs.exists(exe)) ? exe : "ctxplan";
  return $.process.run([program, ...words], {
    stdin: JSON.stringify(message ?? {}),
    env: { CLAUDE_PLUGIN_ROOT: root },
  });
}

/**
 * Undefined if anything fails, and the session then goes on as it would without the plugin.
 * @param {Client} $
 * @param {string} command
 * @param {object} message
 */
async function ask($, command, message) {
  try {
    return JSON.parse((await ctxplan($, [command], message)).stdout);
  } catch {
    return undefined;
  }
}

/** @param {Client} $ */
async function version($) {
  return (await $.session.version()).version.split("-")[0];
}

/**
 * @param {Client} $
 * @param {number} [lastRequest]
 */
async function running($, lastRequest) {
  return {
    id: await $.session.id(),
    version: await version($),
    model: await $.session.model(),
    window: (await $.session.usage()).context.window,
    last_request: lastRequest,
    last_row: rewoundTo,
  };
}

// The briefing

/** @type {Handler} */
async function compact($, event, next) {
  if (event.agentId || event.trigger === "precompute") {
    return next(event);
  }
  /** @type {Compaction | undefined} */
  const answer = await ask($, "hook", {
    hook_event_name: "session.compact",
    session_id: await $.session.id(),
    version: await version($),
    instructions: event.instructions,
    is_automatic: event.trigger === "auto",
    last_row: event.messages?.at(-1)?.handle,
    budget: options.budget,
    instant: options.instant,
  });
  pending = answer;
  if (answer?.row) {
    const unanswered = event.trigger === "auto" ? unansweredPrompts(event.messages ?? []) : [];
    return { messages: [{ role: "user", text: answer.row, toolUses: [] }, ...unanswered] };
  }
  try {
    const outcome = await next(answer ? { ...event, instructions: answer.instructions ?? undefined } : event);
    if (outcome.skip) {
      pending = undefined;
    }
    return outcome;
  } catch (error) {
    pending = undefined;
    throw error;
  }
}

/**
 * A prompt that sets off a compaction is lost unless it is kept.
 * @param {Message[]} messages
 */
function unansweredPrompts(messages) {
  const isPrompt = (/** @type {Message} */ message) => message.role === "user" && !message.toolResults?.length;
  const last = messages.findLastIndex((message) => !isPrompt(message));
  return last < 0 ? messages.slice(-1) : messages.slice(last + 1);
}

/**
 * A module's context has no limit, is logged at once, and is hidden from the user. An appended row would arrive only
 * from 2.1.326, and be lost if the client exits before the next prompt.
 * @type {Handler}
 */
async function deliver($, event, next) {
  mayOweBriefing ||= event.source === "resume";
  if (event.source === "clear") {
    await startAnew($);
  }
  if (event.source !== "compact" || event.agent_id) {
    return next(event);
  }
  const answer = pending;
  pending = undefined;
  rewoundTo = undefined;
  mayOweBriefing = !answer;
  offers = [];
  measured.tokens = undefined;
  isUncounted = !answer;
  await show($, answer?.bar);
  // This keeps the plugin's hook quiet, or has it leave the briefing to the next prompt.
  await $.env.set("CTXPLAN_BRIEFED", answer ? "1" : "later");
  const outcome = await next(event).finally(() => $.env.set("CTXPLAN_BRIEFED", ""));
  return briefed($, outcome, answer?.briefing, answer?.line);
}

/** @type {Handler} */
async function deliverLate($, event, next) {
  const outcome = await next(event);
  const answer = mayOweBriefing ? await ask($, "hook", event) : undefined;
  return briefed($, outcome, answer?.hookSpecificOutput?.additionalContext, answer?.systemMessage);
}

/**
 * @param {Client} $
 * @param {Outcome} outcome
 * @param {string | null} [briefing]
 * @param {string | null} [line] for the user, which the client starts with the plugin's name
 * @returns {Outcome}
 */
function briefed($, outcome, briefing, line) {
  if (line) {
    $.ui.log(line.replace(/^ctxplan /, ""));
  }
  return briefing ? { ...outcome, additionalContext: [...(outcome.additionalContext ?? []), briefing] } : outcome;
}

/** @type {Handler} */
async function recall($, event) {
  const flags = ["--session", await $.session.id(), "--text", "--page", String(event.page ?? 1)];
  const run = await ctxplan($, ["recall", ...flags, "--", String(event.query ?? "")]);
  return { result: run.stdout || run.stderr || "ctxplan failed, and gave no reason." };
}

// The bar

/**
 * @param {Client} $
 * @param {number} [lastRequest] the tokens of a request that has only just been answered
 * @returns {Promise<Bar | undefined>}
 */
async function count($, lastRequest) {
  return options.bar === false ? undefined : ask($, "module", { ask: "bar", session: await running($, lastRequest) });
}

/**
 * Shows a bar, and again when its cache goes cold, with the price of that.
 * @param {Client} $
 * @param {Bar | undefined} shown
 */
async function show($, shown) {
  bar = options.bar === false ? undefined : shown;
  cacheTimer?.cancel();
  const left = (bar?.cachedUntil ?? 0) - (await $.clock.now());
  if (left > 0) {
    cacheTimer = $.clock.after(left + 1, async () => {
      // The requests of a long turn have kept it warm meanwhile.
      await show($, cached(await count($), (await $.session.usage()).promptCache));
    });
  }
  $.ui.invalidate("ui.render");
}

/**
 * The client's word on the cache outranks the transcript's.
 * @param {Bar | undefined} counted
 * @param {Usage["promptCache"]} cache
 */
function cached(counted, cache) {
  return counted && { ...counted, cachedUntil: cache?.expiresAt ?? counted.cachedUntil };
}

/**
 * After /clear, /resume, /model or a rewind, the client's last measure is of another window.
 * @param {Client} $
 */
async function startAnew($) {
  offers = [];
  measured.tokens = undefined;
  await show($, await count($));
}

/** @type {Handler} */
async function measure($, event, next) {
  const tokens = event.context?.tokens;
  measured.quotas = event.rateLimits ?? [];
  measured.tokens = tokens;
  const isFar = bar && tokens !== undefined && Math.abs(tokens - bar.tokens) > bar.window * RECOUNT_SHARE;
  const isDue = isFar || (isUncounted && tokens !== undefined);
  isUncounted &&= !isDue;
  const counted = isDue ? await count($, tokens) : bar;
  // After /model, the cache that the client knows of is the old model's.
  await show($, cached(counted, event.changed?.includes("promptCache") ? event.promptCache : undefined));
  return next(event);
}

/** @type {Handler} */
async function load($, event, next) {
  const outcome = await next(event);
  if (!outcome.skip) {
    rewoundTo = event.id && event.messages ? (event.messages.at(-1)?.handle ?? "") : undefined;
    await startAnew($);
  }
  return outcome;
}

/** @type {Handler} */
async function drawBar($, event, next) {
  const { hasSurvey, view, bodyColumns = 75 } = event.props ?? {};
  if (hasSurvey || view?.agentId || (!bar && offers.length === 0)) {
    return next(event);
  }
  const elements = $.ui.resolve(event);
  const lines = bar ? barLines(bar, { ...measured, now: await $.clock.now() }, bodyColumns) : [];
  const choose = (/** @type {Offer | undefined} */ offer) => async () => {
    offers = [];
    $.ui.invalidate("ui.render");
    if (offer) {
      await $.command.run({ command: "compact", args: offer.args });
    }
  };
  const button = (/** @type {Offer | undefined} */ offer, /** @type {number} */ key) =>
    h(elements.Button, { label: offer?.label ?? "Not now", hotkey: `${key}`, plain: true, onPress: choose(offer) });
  const buttons = [...offers.map((offer, place) => button(offer, place + 1)), button(undefined, 0)];
  const choice = offers.length > 0 ? [h(elements.Box, { columnGap: 3, flexWrap: "wrap" }, ...buttons)] : [];
  return h(elements.Box, { flexDirection: "column" }, ...drawLines(elements, lines), ...choice);
}

// /ctx

/** @type {Handler} */
async function report($, event) {
  const columns = (event.presentation?.columns ?? 80) - INDENT;
  const question = { ask: "ctx", session: await running($), typed: event.args ?? "", columns };
  const run = await ctxplan($, ["module"], question);
  const problems = run.stderr.trim();
  if (run.exitCode !== 0) {
    return { text: problems || "ctxplan failed, and gave no reason.", isTextDisplayOnly: true };
  }
  /** @type {Report} */
  const answer = JSON.parse(run.stdout);
  const text = answer.text ?? `A report for the user, number ${styled.size + 1}.`;
  styled.set(text, `${answer.styled}\n${problems}`.trimEnd());
  offers = answer.offers;
  $.ui.invalidate("ui.render");
  return { text, isTextDisplayOnly: true };
}

/** @type {Handler} */
async function drawReport($, event) {
  const elements = $.ui.resolve(event);
  const text = (event.props?.text ?? "").replace(/^ctxplan: /, "");
  const lines = (styled.get(text) ?? text).split("\n").map(spansOf);
  return h(elements.Box, { flexDirection: "column", paddingLeft: INDENT }, ...drawLines(elements, lines));
}

/**
 * @param {On} on
 * @param {Options} chosen
 */
export function register(on, chosen = {}) {
  options = chosen;
  on("session.compact", compact);
  on("classic.SessionStart", deliver);
  on("classic.UserPromptSubmit", deliverLate);
  on("tool.call", { tool: "mcp__ctxplan__recall" }, recall);
  on("session.start", async ($, event, next) => {
    await $.tool.register(RECALL);
    await $.command.register(CTX);
    await startAnew($);
    return next(event);
  });
  // A client that lacks an event refuses a module that names it.
  on("session.*", ($, event, next) => (next.event === "session.load" ? load($, event, next) : next(event)));
  on("session.measure", measure);
  on("classic.PostModelSwitch", async ($, event, next) => {
    await startAnew($);
    return next(event);
  });
  on("turn.start", async ($, event, next) => {
    if (!event.agentId) {
      rewoundTo = undefined;
      offers = [];
      await show($, bar && { ...bar, coldNote: null });
    }
    return next(event);
  });
  on("turn.complete", async (_, event, next) => {
    mayOweBriefing &&= Boolean(event.agentId) || event.reason !== "answer";
    return next(event);
  });
  on("ui.render", { component: "AbovePrompt" }, drawBar);
  on("command.run", { command: "ctx" }, report);
  on("ui.render", { component: "CommandOutput", props: { command: "ctx" } }, drawReport);
}
