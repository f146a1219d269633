// Puts our web_fetch in front of the stock one, agent by agent: the host refuses a second global tool of that name.

/** @type {(ctx: Context, tool: ToolDefinition, parametersOf: (agent: Agent) => object, guidance: string) => void} */
export function offerToAgents(ctx, tool, parametersOf, guidance) {
  /** @type {Map<Agent, { seen: number, disposers: Disposer[] }>} */
  const offers = new Map();
  let changes = 0;
  let changing = false;

  /** @type {ToolDefinition} */
  const definition = {
    ...tool,
    execute: async (args, exec) => {
      if (exec.agent && !review(exec.agent)) throw new Error(`${tool.name} is no longer allowed for this agent.`);
      return tool.execute(args, exec);
    },
  };

  /**
   * An agent's own tool ignores deny lists and presets, so it has ours only while it would have the stock one. That
   * can be seen only with ours out of the way.
   * @param {Agent} agent
   */
  function review(agent) {
    const offer = offers.get(agent);
    if (offer?.seen === changes) return offer.disposers.length > 0;
    changing = true;
    withdraw(agent);
    /** @type {Disposer[]} */
    const disposers = [];
    offers.set(agent, { seen: changes, disposers });
    try {
      if (ctx.tools.get(tool.name, agent)) {
        const order = ctx.systemPrompt.getSectionOrder("TOOL_WEB_FETCH");
        disposers.push(agent.ctx.tools.register({ ...definition, parameters: parametersOf(agent) }));
        disposers.push(agent.ctx.systemPrompt.section({ name: `tool:${tool.name}`, order, text: guidance }));
      }
    } catch (error) {
      // Another plugin gave this agent a tool of that name. Throwing here would fail the agent.
      console.error(`outfetch: an agent keeps the ${tool.name} that it has: ${error}`);
    }
    changing = false;
    return disposers.length > 0;
  }

  /** @param {Agent} agent */
  function withdraw(agent) {
    for (const dispose of offers.get(agent)?.disposers ?? []) dispose();
    offers.delete(agent);
  }

  // Counted, and acted on when an agent next runs: reviewing every agent at every change would be quadratic.
  ctx.on("tools/change", () => {
    if (!changing) changes++;
  });
  ctx.on("agent/created", ({ agent }) => void review(agent));
  ctx.on("agent/status", ({ agent, status }) => void (status === "running" && review(agent)));
  ctx.on("agent-preset/selected", (id) => {
    const agent = ctx.agents.get(id);
    changes++;
    if (agent) review(agent);
  });
  ctx.on("agent/disposed", ({ agent }) => withdraw(agent));
  // The registrations belong to the agents, and would outlive a reload.
  ctx.effect(() => () => [...offers.keys()].forEach(withdraw));
  ctx.agents.list().forEach(review);
}
