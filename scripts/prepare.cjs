// npm's `prepare` script. It builds lib/ for an install from a git URL, and never lets `npm pack` ship an old build.
// Other installs in a checkout, such as the one that projen runs, are not made to wait for the compiler.
const { spawnSync } = require("node:child_process");
const { existsSync, readdirSync, rmSync, statSync } = require("node:fs");
const { join } = require("node:path");

function isStale() {
  const built = statSync(join("lib", "programs")).mtimeMs;
  const sources = readdirSync("src", { recursive: true, encoding: "utf8" }).map((path) => join("src", path));
  return ["src", "scripts/bundle.cjs", ...sources].some((path) => statSync(path).mtimeMs > built);
}

function run(...args) {
  const { status } = spawnSync(process.execPath, args, {
    // Callers of `npm pack` read the tarball's name from standard output.
    stdio: ["ignore", 2, 2],
    env: { ...process.env, JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION: "20" },
  });
  if (status !== 0) process.exit(status ?? 1);
}

const isBuilt = existsSync(".jsii") && existsSync(join("lib", "programs"));
const isPacking = ["pack", "publish"].includes(process.env.npm_command ?? "");

if (!isBuilt || (isPacking && isStale())) {
  rmSync("lib", { recursive: true, force: true });
  run(require.resolve("jsii/bin/jsii"), "--silence-warnings=reserved-word");
  run("scripts/bundle.cjs");
}
