#!/usr/bin/env node
// Runs the binary that npm installed for this platform.
const { spawn, spawnSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { constants } = require("node:os");

const platform = `${process.platform}-${process.arch}`;
const args = process.argv.slice(2);
/** Less than the time after which Claude Code gives up on a hook, and reports an error. */
const HOOK_TIMEOUT_MS = 15_000;

/** @returns {string | undefined} */
function findBinary() {
  try {
    return require.resolve(`ctxplan-${platform}/ctxplan${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return undefined;
  }
}

/**
 * A hook that fails blocks the prompt, and what it prints may reach the model. So the binary's output counts only if it
 * succeeds, and a fault is only told to the user, and only when there was work to do.
 * @param {string | undefined} binary
 */
function runHook(binary) {
  const input = readFileSync(0, "utf8");
  const run = binary ? spawnSync(binary, args, { input, timeout: HOOK_TIMEOUT_MS, killSignal: "SIGKILL" }) : undefined;
  if (run?.status === 0) {
    process.stderr.write(run.stderr);
    process.stdout.write(run.stdout);
  } else if (/"source":\s*"compact"/.test(input)) {
    const problem = run?.pid ? "`ctxplan hook` failed" : whyMissing(binary, run?.error);
    console.log(JSON.stringify({ systemMessage: `Claude was not briefed: ${problem}.` }));
  }
}

/** @param {string} binary */
function run(binary) {
  const child = spawn(binary, args, { stdio: "inherit" });
  // The binary may have files to put back before it ends, so it gets each signal and is waited for.
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("error", (error) => fail(whyMissing(binary, error)));
  child.on("exit", (status, signal) => {
    process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 2);
  });
}

/**
 * @param {string | undefined} binary
 * @param {Error} [error]
 */
function whyMissing(binary, error) {
  if (!binary) {
    return `the package ctxplan-${platform} is missing; install with optional dependencies, or cargo`;
  }
  return `${error?.message}`;
}

/** @param {string} problem */
function fail(problem) {
  console.error(`error: ${problem}`);
  process.exitCode = 2;
}

const binary = findBinary();
if (args.length === 1 && args[0] === "hook") {
  runHook(binary);
} else if (binary) {
  run(binary);
} else {
  fail(whyMissing(binary));
}
