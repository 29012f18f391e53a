// The briefing and `recall` for Claude; the status line and /ctx for the user alone.

/**
 * The part of Claude Code's interface that is used here.
 * @typedef {{exitCode: number, stdout: string, stderr: string}} Run
 * @typedef {object} Client
 * @property {{after(milliseconds: number, work: () => void): void}} clock
 * @property {{register(command: {name: string, description: string}): Promise<void>}} command
 * @property {{set(name: string, value: string): Promise<void>}} env
 * @property {{run(words: string[], init?: {stdin?: string}): Promise<Run>}} process
 * @property {{root: string}} plugin
 * @property {{id(): Promise<string>, model(): Promise<string>, version(): Promise<{version: string}>}} session
 * @property {{register(tool: object): Promise<unknown>}} tool
 * @property {{log(line: string): void, status(line?: string): void}} ui
 * @typedef {{role: string, text: string, toolUses: object[], toolResults?: object[], handle?: string}} Message
 * @typedef {object} Event
 * @property {string} [agentId]
 * @property {string} [agent_id]
 * @property {string} [args]
 * @property {string} [instructions]
 * @property {Message[]} [messages]
 * @property {unknown} [page]
 * @property {unknown} [query]
 * @property {string} [source]
 * @property {string} [trigger]
 * @typedef {{additionalContext?: string[], messages?: Message[], result?: string, skip?: string}} Outcome
 * @typedef {(event: Event) => Promise<Outcome>} Next
 * @typedef {($: Client, event: Event, next: Next) => Promise<Outcome>} Handler
 * @typedef {{(name: string, handler: Handler): void, (name: string, match: object, handler: Handler): void}} On
 * @typedef {{budget?: number, instant?: boolean}} Options
 */

/**
 * What `ctxplan hook` answers before a compaction.
 * @typedef {object} Answer
 * @property {string | null} briefing
 * @property {string | null} line for the user
 * @property {string | null} instructions for the summary
 * @property {string | null} row what takes the summary's place, if the compaction is instant
 */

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
const COMMANDS = ["overview", "context", "compact", "why", "plan", "audit"];
const USAGE = "/ctx [context | compact FOCUS | why PATH, SKILL or TEXT | plan | audit] [FLAGS]";
/** Claude Code writes a turn to the transcript in batches, the last after the turn has ended. */
const TRANSCRIPT_LAG_MS = 700;

/**
 * @param {Client} $
 * @param {string[]} words
 * @param {string} [stdin]
 */
function ctxplan($, words, stdin) {
  return $.process.run(["node", `${$.plugin.root}/ctxplan.cjs`, ...words], { stdin });
}

/**
 * The answer for the compaction that is under way, until it is delivered.
 * @type {Answer | undefined}
 */
let pending;

/**
 * Undefined if anything fails, and the compaction then goes on as it would without the plugin.
 * @param {Client} $
 * @param {Event} event
 * @param {Options} options
 * @returns {Promise<Answer | undefined>}
 */
async function ask($, event, options) {
  try {
    const question = {
      hook_event_name: "session.compact",
      session_id: await $.session.id(),
      version: (await $.session.version()).version.split("-")[0],
      instructions: event.instructions,
      is_automatic: event.trigger === "auto",
      last_row: event.messages?.at(-1)?.handle,
      budget: options.budget,
      instant: options.instant,
    };
    return JSON.parse((await ctxplan($, ["hook"], JSON.stringify(question))).stdout);
  } catch {
    return undefined;
  }
}

/**
 * @param {Client} $
 * @param {Event} event
 * @param {Next} next
 * @param {Options} options
 * @returns {Promise<Outcome>}
 */
async function compact($, event, next, options) {
  if (event.agentId || event.trigger === "precompute") {
    return next(event);
  }
  const answer = await ask($, event, options);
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
 * A module's context has no limit, is logged at once, and is hidden from the user.
 * @type {Handler}
 */
async function deliver($, event, next) {
  const answer = pending;
  if (event.source !== "compact" || event.agent_id || !answer) {
    return next(event);
  }
  pending = undefined;
  // This keeps `ctxplan hook` quiet, which briefs where no module has.
  await $.env.set("CTXPLAN_BRIEFED", "1");
  const outcome = await next(event).finally(() => $.env.set("CTXPLAN_BRIEFED", ""));
  const { briefing, line } = answer;
  if (line) {
    $.ui.log(line);
  }
  return briefing ? { ...outcome, additionalContext: [...(outcome.additionalContext ?? []), briefing] } : outcome;
}

/** @type {Handler} */
async function recall($, event) {
  const flags = ["--session", await $.session.id(), "--text", "--page", String(event.page ?? 1)];
  const run = await ctxplan($, ["recall", ...flags, "--", String(event.query ?? "")]);
  return { result: run.stdout || run.stderr || "ctxplan failed, and gave no reason." };
}

/**
 * The command and its arguments for what follows /ctx. Text with no flag before it is the focus, or what is asked about.
 * @param {string} typed
 * @returns {string[] | undefined}
 */
function parse(typed) {
  const words = (typed.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/, "$1"));
  const [command = "overview", ...rest] = words;
  // A watch would never end.
  if (!COMMANDS.includes(command) || rest.some((word) => /^(--watch|-\w*w)$/.test(word))) {
    return undefined;
  }
  const instant = rest[0] === "--instant" ? rest.splice(0, 1) : [];
  const isFocus = command === "compact" && rest.length > 0 && !rest[0].startsWith("-");
  return [command, ...instant, ...(isFocus ? ["--focus", rest.join(" ")] : rest)];
}

/**
 * @param {Client} $
 * @param {string[]} words
 */
async function report($, [command, ...rest]) {
  if (command === "audit") {
    return ctxplan($, [command, ...rest]);
  }
  const run = await ctxplan($, [command, "--session", await $.session.id(), ...rest]);
  // A session has no transcript until its first prompt.
  if (run.stderr.startsWith("error: no session has")) {
    return ctxplan($, [command, "--fresh", "--model", await $.session.model(), ...rest]);
  }
  return run;
}

/** @param {Client} $ */
async function showStatus($) {
  const run = await ctxplan($, ["statusline", "--session", await $.session.id()]);
  $.ui.status(run.stdout.trim() || undefined);
}

/** @type {Handler} */
async function thenShowStatus($, event, next) {
  const outcome = await next(event);
  if (!event.agentId) {
    $.clock.after(TRANSCRIPT_LAG_MS, () => showStatus($));
  }
  return outcome;
}

/**
 * @param {On} on
 * @param {Options} options
 */
export function register(on, options = {}) {
  on("session.compact", ($, event, next) => compact($, event, next, options));
  on("classic.SessionStart", deliver);
  on("tool.call", { tool: "mcp__ctxplan__recall" }, recall);
  on("session.start", async ($, event, next) => {
    await $.tool.register(RECALL);
    await $.command.register({ name: "ctx", description: "What fills the window, at no cost in tokens" });
    return thenShowStatus($, event, next);
  });
  on("turn.complete", thenShowStatus);
  on("command.run", { command: "compact" }, thenShowStatus);
  on("command.run", { command: "clear" }, thenShowStatus);
  on("command.run", { command: "ctx" }, async ($, event) => {
    const words = parse(event.args ?? "");
    const run = words && (await report($, words));
    const text = run ? run.stdout + run.stderr : USAGE;
    // Whoever has only the plugin has no `ctxplan` in their shell.
    const own = text.replace(/`ctxplan (?=context|compact|why|plan|audit)/g, "`/ctx ");
    for (const line of own.trimEnd().split("\n")) {
      $.ui.log(line || " ");
    }
    return {};
  });
}
