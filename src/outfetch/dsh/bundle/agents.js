// Puts our web_fetch in front of the stock one, agent by agent: the host refuses a second global tool of that name.
// Registrations change only between turns. From Harness 0.2.2, a change during a step fails that step's pending calls.

/**
 * @param {Context} ctx
 * @param {Scopes} scopes
 * @param {ToolDefinition} tool
 * @param {(agent: Agent) => object} parametersOf
 * @param {string} guidance
 */
export function offerToAgents(ctx, scopes, tool, parametersOf, guidance) {
  /** @type {Map<Agent, { parameters: object, disposers: Disposer[] }>} */
  const offers = new Map();

  /** @type {ToolDefinition} */
  const definition = {
    ...tool,
    execute: async (args, exec) => {
      if (exec.agent && !isAllowed(exec.agent)) throw new Error(`${tool.name} is no longer allowed for this agent.`);
      return tool.execute(args, exec);
    },
  };

  /**
   * Whether the agent would have the stock tool. Its own scope cannot tell, since a tool registered there ignores
   * presets and deny lists. The scope above shows what its preset gives, and one below obeys its deny lists.
   * @param {Agent} agent
   */
  function isAllowed(agent) {
    const [, above] = scopes.scopeChainOf(agent);
    const below = {};
    scopes.bindScopeParent(below, agent);
    return Boolean(ctx.tools.get(tool.name, above) && ctx.tools.get(tool.name, below));
  }

  /** @param {Agent} agent */
  function review(agent) {
    const parameters = isAllowed(agent) ? parametersOf(agent) : undefined;
    if (parameters === offers.get(agent)?.parameters) return;
    withdraw(agent);
    if (!parameters) return;
    /** @type {Disposer[]} */
    const disposers = [];
    offers.set(agent, { parameters, disposers });
    try {
      const order = ctx.systemPrompt.getSectionOrder("TOOL_WEB_FETCH");
      disposers.push(agent.ctx.tools.register({ ...definition, parameters }));
      disposers.push(agent.ctx.systemPrompt.section({ name: `tool:${tool.name}`, order, text: guidance }));
    } catch (error) {
      // Another plugin gave this agent a tool of that name. Throwing here would fail the agent.
      console.error(`outfetch: an agent keeps the ${tool.name} that it has: ${error}`);
    }
  }

  /** @param {Agent} agent */
  function withdraw(agent) {
    for (const dispose of offers.get(agent)?.disposers ?? []) dispose();
    offers.delete(agent);
  }

  ctx.on("agent/created", ({ agent }) => review(agent));
  ctx.on("agent/status", ({ agent, status }) => void (status === "running" && review(agent)));
  ctx.on("agent-preset/selected", (id) => {
    const agent = ctx.agents.get(id);
    if (agent) review(agent);
  });
  ctx.on("agent/disposed", ({ agent }) => withdraw(agent));
  // The registrations belong to the agents, and would outlive a reload.
  ctx.effect(() => () => [...offers.keys()].forEach(withdraw));
  for (const agent of ctx.agents.list()) {
    if (agent.status !== "running") review(agent);
  }
}
