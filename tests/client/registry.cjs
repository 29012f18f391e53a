// An npm registry on loopback for the tarballs in one folder. It runs a command against itself, and ends with it.
//
//     node registry.cjs DIR COMMAND [ARGUMENT...]
const { execFileSync, spawn } = require("node:child_process");
const { createHash } = require("node:crypto");
const { readdirSync, readFileSync } = require("node:fs");
const { createServer } = require("node:http");
const { join } = require("node:path");

const [dir, command, ...args] = process.argv.slice(2);
const tarballs = readdirSync(dir)
  .filter((file) => file.endsWith(".tgz"))
  .map((file) => ({
    bytes: readFileSync(join(dir, file)),
    manifest: JSON.parse(execFileSync("tar", ["-xzOf", join(dir, file), "package/package.json"], { encoding: "utf8" })),
  }));

const server = createServer((request, response) => {
  const [, name, file] = (request.url ?? "").split("/");
  const found = tarballs.find(({ manifest }) => manifest.name === name);
  if (!found) {
    response.writeHead(404).end("{}");
  } else if (file) {
    response.end(found.bytes);
  } else {
    const { version } = found.manifest;
    const dist = {
      tarball: `http://${request.headers.host}/${name}/-/${name}-${version}.tgz`,
      integrity: `sha512-${createHash("sha512").update(found.bytes).digest("base64")}`,
    };
    const versions = { [version]: { ...found.manifest, dist } };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ name, "dist-tags": { latest: version }, versions }));
  }
});

server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const env = { ...process.env, npm_config_registry: `http://127.0.0.1:${port}/` };
  spawn(command, args, { stdio: "inherit", env }).on("exit", (status) => process.exit(status ?? 1));
});
