#!/usr/bin/env node
// Runs the binary that npm installed for this platform. In a checkout there is none, and it runs `ctxplan` from PATH.
const { spawnSync } = require("node:child_process");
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

/** @returns {number} the exit status */
function main() {
  const binary = findBinary();
  if (!binary) {
    return fail(`the package ctxplan-${platform} is missing; install with optional dependencies, or with cargo`);
  }
  // Ctrl-C reaches the binary too, which may have files to put back before it ends.
  process.on("SIGINT", () => {});
  const run = spawnSync(binary, args, { stdio: "inherit" });
  if (run.error) {
    return fail(binary === "ctxplan" ? "ctxplan is not on PATH" : run.error.message);
  }
  return run.signal ? 128 + constants.signals[run.signal] : (run.status ?? 2);
}

process.exitCode = main();
