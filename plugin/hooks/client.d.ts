// The part of Claude Code's interface that the module uses, and what `ctxplan` answers it.

export type Run = { exitCode: number; stdout: string; stderr: string };
export type Timer = { cancel(): void };
export type Quota = { kind: string; percentUsed: number; resetsAt?: string };
export type Usage = {
  context: { tokens?: number; window: number };
  rateLimits: Quota[];
  promptCache?: { expiresAt?: number };
};

export type Client = {
  clock: { now(): Promise<number>; after(milliseconds: number, work: () => void): Timer };
  command: {
    register(command: { name: string; description: string; argumentHint: string }): Promise<void>;
    run(call: { command: string; args: string }): Promise<unknown>;
  };
  env: { set(name: string, value: string): Promise<void> };
  fs: { exists(path: string): Promise<boolean> };
  plugin: { root: string };
  process: { run(words: string[], init: { stdin?: string; env?: Record<string, string> }): Promise<Run> };
  session: {
    id(): Promise<string>;
    model(): Promise<string>;
    usage(): Promise<Usage>;
    version(): Promise<{ version: string }>;
  };
  tool: { register(tool: object): Promise<unknown> };
  ui: {
    invalidate(event: "ui.render"): void;
    log(line: string): void;
    resolve(event: Event): Elements;
  };
};
export type Elements = { Box: unknown; Text: unknown; Button: unknown };

export type Message = { role: string; text: string; toolUses: object[]; toolResults?: object[]; handle?: string };
export type Event = Partial<Usage> & {
  agentId?: string;
  agent_id?: string;
  args?: string;
  changed?: string[];
  id?: string;
  instructions?: string;
  messages?: Message[];
  page?: unknown;
  presentation?: { columns: number };
  props?: { text?: string; bodyColumns?: number; hasSurvey?: boolean; view?: { agentId?: string } };
  query?: unknown;
  reason?: string;
  source?: string;
  trigger?: string;
};
export type Outcome = {
  additionalContext?: string[];
  isTextDisplayOnly?: true;
  messages?: Message[];
  result?: string;
  skip?: string;
  text?: string;
};
export type Next = { (event: Event): Promise<Outcome>; event: string };
export type Handler = ($: Client, event: Event, next: Next) => Promise<Outcome>;
export type On = { (name: string, handler: Handler): void; (name: string, match: object, handler: Handler): void };
export type Options = { bar?: boolean; budget?: number; instant?: boolean };

export type Part = { label: string; color?: string; tokens: number };
export type Bar = {
  tokens: number;
  parts: Part[];
  window: number;
  compactsAt: number | null;
  cachedUntil: number | null;
  coldNote: string | null;
};
export type Offer = { label: string; args: string };
export type Report = { styled: string; text: string | null; offers: Offer[] };
/** The answer before a compaction. `row` takes the summary's place, if it is instant. */
export type Compaction = {
  briefing: string | null;
  line: string | null;
  instructions: string | null;
  row: string | null;
  bar: Bar;
};

/** Some text in one style. */
export type Span = { text: string; color?: string; bold?: boolean; dimColor?: boolean; underline?: boolean };

declare global {
  function h(element: unknown, props: object | null, ...children: unknown[]): Outcome;
}
