// The status line and /ctx. Both are shown to the user alone, and put nothing in the window.

/**
 * The part of Claude Code's interface that is used here.
 * @typedef {{exitCode: number, stdout: string, stderr: string}} Run
 * @typedef {object} Client
 * @property {{after(milliseconds: number, work: () => void): void}} clock
 * @property {{register(command: {name: string, description: string}): Promise<void>}} command
 * @property {{run(words: string[]): Promise<Run>}} process
 * @property {{root: string}} plugin
 * @property {{id(): Promise<string>, model(): Promise<string>}} session
 * @property {{log(line: string): void, status(line?: string): void}} ui
 * @typedef {{agentId?: string, args?: string}} Event
 * @typedef {($: Client, event: Event, next: (event: Event) => Promise<object>) => Promise<object>} Handler
 * @typedef {{(name: string, handler: Handler): void, (name: string, match: object, handler: Handler): void}} On
 */

const COMMANDS = ["overview", "context", "compact", "why", "plan", "audit"];
const USAGE = "/ctx [context | compact FOCUS | why PATH, SKILL or TEXT | plan | audit] [FLAGS]";
/** Claude Code writes a turn to the transcript in batches, the last after the turn has ended. */
const TRANSCRIPT_LAG_MS = 700;

/**
 * @param {Client} $
 * @param {string[]} words
 */
function ctxplan($, words) {
  return $.process.run(["node", `${$.plugin.root}/ctxplan.cjs`, ...words]);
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
  const isFocus = command === "compact" && rest.length > 0 && !rest[0].startsWith("-");
  return isFocus ? [command, "--focus", rest.join(" ")] : [command, ...rest];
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

/** @param {On} on */
export function register(on) {
  on("session.start", async ($, event, next) => {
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
