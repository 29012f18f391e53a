#!/usr/bin/env node
// Runs the binary that npm installed for this platform. In a checkout there is none, and it runs `ctxplan` from PATH.
const { spawn } = require("node:child_process");
const { existsSync, readFileSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");

const platform = `${process.platform}-${process.arch}`;
const args = process.argv.slice(2);

/** @returns {string | undefined} */
function findBinary() {
  if (!existsSync(join(__dirname, "package.json"))) {
    return "ctxplan";
  }
  try {
    return require.resolve(`ctxplan-${platform}/ctxplan${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return undefined;
  }
}

/**
 * A hook that fails would block the prompt, so it only speaks up, and only when it had work to do.
 * @param {string} problem
 * @returns {number} the exit status
 */
function fail(problem) {
  if (args[0] !== "hook") {
    console.error(`error: ${problem}`);
    return 2;
  }
  if (/"source":\s*"compact"/.test(readFileSync(0, "utf8"))) {
    console.log(JSON.stringify({ systemMessage: `Your prompts were not restored: ${problem}.` }));
  }
  return 0;
}

/** @param {string} binary */
function run(binary) {
  const child = spawn(binary, args, { stdio: "inherit" });
  // The binary may have files to put back before it ends, so it gets each signal and is waited for.
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("error", (error) => {
    process.exitCode = fail(binary === "ctxplan" ? "ctxplan is not on PATH" : error.message);
  });
  child.on("exit", (status, signal) => {
    process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 2);
  });
}

const binary = findBinary();
if (binary) {
  run(binary);
} else {
  process.exitCode = fail(`the package ctxplan-${platform} is missing; install with optional dependencies, or cargo`);
}
