// A copy of this bundle stays in the user's profile while outfetch is upgraded. So it only relays: the settings, the
// tools' definitions and their replies all come from the Python child. outfetch/dsh/bridge.py describes the protocol.

import { offerToAgents } from "./agents.js";
import { Bridge, Failure } from "./bridge.js";
import { attachImage } from "./images.js";
import { launchOf } from "./launch.js";
import { aliasOf, askModel, routesOf } from "./model.js";

export const name = "outfetch";
export const inject = ["loader", "web", "tools", "systemPrompt", "agents"];

/** @type {(ctx: Context, config?: Record<string, unknown>) => Promise<void>} */
export async function apply(ctx, config) {
  // Through the loader: `dsh plugin add PATH` links this folder, and a linked folder cannot import the host's packages.
  const { WebError } = await ctx.loader.import("@deepseek-ai/dsh-web");
  const scopes = await ctx.loader.import("@deepseek-ai/dsh-scope");
  const launch = launchOf(ctx, config?.python);
  let offered = false;
  const bridge = new Bridge(launch, config ?? {}, (greeting) => {
    if (!offered) offerTools(ctx, scopes, greeting, call, launch.variable, attach);
    offered = true;
  });

  /** @type {Call} */
  function call(method, params, signal) {
    /** @type {Ask} */
    const ask = (question) => askModel(ctx, question, signal);
    return bridge.call(method, { ...params, limit: inlineLimit(ctx) }, signal, ask).catch(withCode);
  }

  /** @type {Attach} */
  function attach(image, agent, signal) {
    return attachImage(ctx, image, agent, signal).catch(withCode);
  }

  /**
   * The host keeps the code only of its own kind of error.
   * @type {(error: unknown) => never}
   */
  function withCode(error) {
    throw error instanceof Failure ? new WebError(error.message, error.code) : error;
  }

  ctx.effect(() => () => bridge.close());
  ctx.web.registerFetchProvider({
    id: "http",
    available: () => true,
    fetch: ({ url }, signal) => call("fetch", { url }, signal),
  });
  ctx.provide("outfetch", { proxyStatus: () => call("tool", { name: "system_proxy_status" }) });

  try {
    await bridge.start();
  } catch (error) {
    if (!(error instanceof Failure) || error.code === "INVALID_CONFIG") throw error;
    // The host still boots. Each fetch tries again, and tells the model what to mend.
    console.error(`outfetch: ${error.message}`);
  }
}

/**
 * @param {Context} ctx
 * @param {Scopes} scopes
 * @param {Greeting} greeting
 * @param {Call} call
 * @param {Launch["variable"]} variable
 * @param {Attach} attach
 */
function offerTools(ctx, scopes, greeting, call, variable, attach) {
  for (const { guidance, parametersWithModel, ...tool } of greeting.tools) {
    /** @type {ToolDefinition} */
    const definition = {
      ...tool,
      output: { schema: tool.output, render: (_args, value) => text(JSON.stringify(value, null, 2)) },
      isConcurrencySafe: () => true,
      execute: async (args, { agent, signal }) => {
        const model = args?.prompt && { ...routesOf(ctx, agent), key: variable(greeting.keyVariable) };
        const value = await call("tool", { name: tool.name, arguments: args, model }, signal);
        return value.image ? { ...value, image: await attach(value.image, agent, signal) } : value;
      },
    };
    /** @param {Agent} agent */
    const parametersOf = (agent) => (aliasOf(ctx, agent) && parametersWithModel) || tool.parameters;
    if (tool.name === "web_fetch") offerToAgents(ctx, scopes, asFetchTool(definition), parametersOf, guidance ?? "");
    else if (!ctx.tools.get(tool.name)) ctx.tools.register(definition);
  }
}

/**
 * Adds what the web UI's fetch card reads.
 * @type {(definition: ToolDefinition) => ToolDefinition}
 */
function asFetchTool(definition) {
  return {
    ...definition,
    output: {
      schema: definition.output.schema,
      render: (_args, page) => [
        ...text(page.header + page.body.content + page.footer),
        ...(page.image ? [{ type: "image", attachment: page.image }] : []),
      ],
      presentationMeta: (_args, { url, statusCode, truncated }) => ({ url, statusCode, truncated }),
    },
    presentCall: (args) =>
      typeof args?.url === "string"
        ? { card: "generic", kind: "fetch", title: args.url, rawInput: args.url }
        : undefined,
    presentResult: (args, { isError, meta }) =>
      isError || !meta ? undefined : { card: "web", kind: "fetch", title: args?.url, ...meta },
  };
}

/**
 * The size past which the host cuts the middle out of a result. Its row counts tokens or bytes, by version.
 * @type {(ctx: Context) => unknown}
 */
function inlineLimit(ctx) {
  for (const entry of ctx.loader.entries()) {
    if (entry.options.id === "spill-policy") return entry.fiber?.config;
  }
}

/** @param {string} content */
function text(content) {
  return [{ type: "text", text: content }];
}
