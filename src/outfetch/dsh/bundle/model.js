// Lends the host's model service to the child, for `prompt`.

/**
 * The routes that only the host knows. The child chooses among them.
 * @type {(ctx: Context, agent?: Agent) => { alias?: Route, caller?: Route }}
 */
export function routesOf(ctx, agent) {
  return { alias: aliasOf(ctx, agent), caller: callerOf(agent) };
}

/** @type {(ctx: Context, agent?: Agent) => Route | undefined} */
export function aliasOf(ctx, agent) {
  // A preset may keep the service in a group of its own.
  const aliases = (agent && ctx.get("agentPresets")?.serviceFor(agent, "ccModelRoutes")) ?? ctx.get("ccModelRoutes");
  return aliases?.resolve("haiku");
}

/** @type {(agent?: Agent) => Route} */
export function callerOf(agent) {
  const caller = agent?.session.requestHeader()?.config ?? agent?.options;
  return { provider: caller?.provider, model: caller?.model };
}

/**
 * Never rejects: a failure is a `finish` like any other, for the child to put in words.
 * @type {(ctx: Context, question: Question, signal?: AbortSignal) => Promise<Answer>}
 */
export async function askModel(ctx, { route, system, user }, signal) {
  /** @type {Answer} */
  const answer = { text: "" };
  const messages = [{ role: "user", content: [{ type: "text", text: user }] }];
  try {
    const llm = ctx.get("llm");
    if (!llm) throw new Error("this profile has no model service");
    for await (const chunk of llm.stream({ ...route, system, messages, signal })) {
      if (chunk.type === "text-delta") answer.text += chunk.text;
      if (chunk.type === "usage") answer.usage = chunk.usage;
      if (chunk.type === "finish") answer.finish = chunk.reason;
    }
  } catch (error) {
    const { message, code } = /** @type {Error & { code?: string }} */ (error);
    answer.finish = { kind: "error", failure: { message, code } };
  }
  return answer;
}
