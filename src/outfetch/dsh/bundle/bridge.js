// The host's end of the bridge to the Python child.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const PROTOCOL = 2;
const START_MS = 25_000;
const CANCEL_MS = 10_000;
const EXIT_MS = 2_000;
const MEND =
  "Run `outfetch dsh status --profile NAME` to see why. If outfetch or its Python was moved or removed, " +
  "install outfetch and run `outfetch dsh install --profile NAME` again.";

export class Failure extends Error {
  /**
   * @param {string} message
   * @param {string} [code]
   */
  constructor(message, code = "WEB_PROVIDER_ERROR") {
    super(message);
    this.code = code;
  }
}

/** Keeps one child running, starting another when a call finds the last one gone. */
export class Bridge {
  /** @type {{ child: Child, ready: Promise<Child> } | undefined} */
  #current;
  #closed = false;
  /** @type {string[]} */
  #secretVariables = [];

  /**
   * @param {Launch} launch
   * @param {unknown} config
   * @param {(greeting: Greeting) => void} onStart
   */
  constructor(launch, config, onStart) {
    this.launch = launch;
    this.config = config;
    this.onStart = onStart;
  }

  async start() {
    if (this.#closed) throw new Failure("The outfetch plugin was unloaded. Try again.");
    if (!this.#current?.child.alive) {
      const child = new Child(this.launch);
      this.#current = { child, ready: this.#greet(child) };
    }
    return this.#current.ready;
  }

  /** @type {(method: string, params: object, signal: AbortSignal | undefined, ask: Ask) => Promise<any>} */
  call(method, params, signal, ask) {
    // The host waits without limit for an aborted call, so this settles at once, whatever the child is doing.
    return new Promise((resolve, reject) => {
      const abort = () => reject(new Failure("The fetch was cancelled.", "WEB_ABORTED"));
      if (signal?.aborted) return abort();
      signal?.addEventListener("abort", abort, { once: true });
      this.start()
        .then((child) => (signal?.aborted ? undefined : child.request(method, this.#withSecrets(params), signal, ask)))
        .then(resolve, reject)
        .finally(() => signal?.removeEventListener("abort", abort));
    });
  }

  async close() {
    this.#closed = true;
    await this.#current?.child.stop("The outfetch plugin was unloaded. Try again.");
  }

  /** @param {object} params */
  #withSecrets(params) {
    const secrets = this.#secretVariables.map((name) => [name, this.launch.variable(name)]);
    return { ...params, secrets: Object.fromEntries(secrets) };
  }

  /** @param {Child} child */
  async #greet(child) {
    const timer = setTimeout(() => child.stop(`outfetch did not start in ${START_MS / 1000} s. ${MEND}`), START_MS);
    try {
      const greeting = await child.request("start", {
        protocol: PROTOCOL,
        config: this.config,
        home: this.launch.home,
      });
      this.#secretVariables = greeting.secretVariables;
      if (!this.#closed) this.onStart(greeting);
      return child;
    } catch (error) {
      child.stop("outfetch did not start.");
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }
}

/** One Python process and the calls in flight to it. */
class Child {
  alive = true;
  /** @type {Map<number, { resolve(result: any): void, reject(error: Failure): void, ask?: Ask }>} */
  #calls = new Map();
  #lastId = 0;
  #stderr = "";
  #process;
  #exited;

  /** @param {Launch} launch */
  constructor(launch) {
    const [command, ...args] = launch.command();
    /** @param {unknown} error */
    const unstarted = (error) => `outfetch could not be started with ${command} (${error}). ${MEND}`;
    try {
      this.#process = spawn(command, args, { cwd: launch.home, env: launch.env, windowsHide: true });
    } catch (error) {
      throw new Failure(unstarted(error));
    }
    const { stdin, stdout, stderr } = this.#process;
    const lines = stdout && createInterface({ input: stdout }).on("line", (line) => this.#receive(line));
    // An error event with no listener ends the host. A broken pipe is reported below, as the child's exit.
    for (const source of [stdin, stdout, stderr, lines]) source?.on("error", () => {});
    stderr?.setEncoding("utf8").on("data", (text) => {
      this.#stderr = (this.#stderr + text).slice(-600);
    });
    this.#exited = new Promise((resolve) => {
      this.#process.on("error", (error) => resolve(this.#fail(unstarted(error.message))));
      this.#process.on("exit", (status, signal) => {
        this.alive = false;
        const report = () => {
          const said = this.#stderr.trim() && ` It said: ${this.#stderr.trim()}\n`;
          const how = signal ?? `status ${status}`;
          resolve(this.#fail(`outfetch's process ended (${how}).${said || " "}The next call starts another. ${MEND}`));
        };
        // Its last words may still be in the pipe, which a process that it started could hold open.
        this.#process.on("close", report);
        setTimeout(report, 200).unref();
      });
    });
  }

  /** @type {(method: string, params: object, signal?: AbortSignal, ask?: Ask) => Promise<any>} */
  request(method, params, signal, ask) {
    const id = ++this.#lastId;
    /** @type {NodeJS.Timeout | undefined} */
    let watchdog;
    const cancel = () => {
      this.#send({ id, method: "cancel" });
      // A cancelled call is answered too. Silence means that the child is stuck.
      watchdog = setTimeout(() => this.stop("outfetch stopped answering and was ended. Try again."), CANCEL_MS).unref();
    };
    signal?.addEventListener("abort", cancel, { once: true });
    return new Promise((resolve, reject) => {
      if (!this.alive) throw new Failure("outfetch's process ended. The next call starts another.");
      this.#send({ id, method, params });
      this.#calls.set(id, { resolve, reject, ask });
    }).finally(() => {
      clearTimeout(watchdog);
      signal?.removeEventListener("abort", cancel);
      this.#calls.delete(id);
    });
  }

  /** @param {string} reason */
  async stop(reason) {
    this.#fail(reason);
    this.#process.stdin?.end();
    const timer = setTimeout(() => this.#process.kill("SIGKILL"), EXIT_MS);
    await this.#exited;
    clearTimeout(timer);
  }

  /** @param {string} reason */
  #fail(reason) {
    this.alive = false;
    for (const call of this.#calls.values()) call.reject(new Failure(reason));
  }

  /** @param {object} message */
  #send(message) {
    if (this.alive) this.#process.stdin?.write(`${JSON.stringify(message)}\n`);
  }

  /** @param {string} line */
  #receive(line) {
    let message;
    try {
      message = JSON.parse(line);
    } catch {
      // A wrapper script or a sitecustomize module printed it.
      return;
    }
    const call = this.#calls.get(message?.id);
    if (!call) return;
    if (message.ask) call.ask?.(message.ask).then((params) => this.#send({ id: message.id, method: "answer", params }));
    else if (message.error) call.reject(new Failure(message.error.message, message.error.code));
    else if ("result" in message) call.resolve(message.result);
  }
}
