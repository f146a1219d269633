// How the child is started: its command, folder and environment.

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

// A list of what passes, since no list of secrets is complete. PYTHONPATH stays out: it may name a project's folder.
const PASSED = new RegExp(
  `^(${[
    "OUTFETCH_(?!MCP_TOKEN).*",
    "(HTTP|HTTPS|ALL|NO)_PROXY",
    "SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE",
    "PATH|HOME|LANG|LC_.*|TMPDIR|(DY)?LD_LIBRARY_PATH|PYTHONUSERBASE",
    "XDG_.*|DBUS_SESSION_BUS_ADDRESS|GSETTINGS_.*|DCONF_PROFILE|GIO_EXTRA_MODULES",
    "SYSTEMROOT|WINDIR|USERPROFILE|(LOCAL)?APPDATA|PATHEXT|TEMP|TMP",
    "SYSTEMDRIVE|PROGRAMFILES(\\(X86\\))?|PROGRAMW6432",
  ].join("|")})$`,
  "i",
);
// The host deletes a SOCKS proxy from its own environment.
const PROXY_NAMES = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];

/** @type {(ctx: Context, python: unknown) => Launch} */
export function launchOf(ctx, python) {
  const snapshot = ctx.get("launchEnvironment");
  if (!snapshot) throw new Error("outfetch cannot tell the user's variables from a project's in this host.");
  // process.env will not do: the host merges the project's .env into it, and rewrites its proxy variables.
  /** @type {Launch["variable"]} */
  const variable = (name) => (name ? snapshot.getFrom(name, ["process", "user-env"])?.value : undefined);
  const names = [...Object.keys(process.env), ...PROXY_NAMES].filter((name) => PASSED.test(name));
  const home = resolve(expandHome(process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : "~/.dsh"));
  return {
    // Worked out at each start, so that `outfetch dsh install` mends a running host.
    command: () => {
      const found = typeof python === "string" && python.trim() ? expandHome(python.trim()) : findPython();
      // -P keeps the working directory off the import path.
      return found ? [found, "-P", "-m", "outfetch", "dsh", "bridge"] : ["outfetch", "dsh", "bridge"];
    },
    env: Object.fromEntries(names.map((name) => [name, variable(name)])),
    home,
    variable,
  };
}

/** The Python that `outfetch dsh install` recorded, or else that of the virtual environment that holds this file. */
function findPython() {
  let folder = dirname(fileURLToPath(import.meta.url));
  const record = join(folder, "python.txt");
  if (existsSync(record)) return readFileSync(record, "utf8").trim();
  // A copy under the profile may lie inside an environment that has nothing to do with outfetch.
  if (!existsSync(join(folder, "..", "bridge.py"))) return undefined;
  for (; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "pyvenv.cfg"))) {
      return join(folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
    }
  }
}

/** @param {string} path */
function expandHome(path) {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}
