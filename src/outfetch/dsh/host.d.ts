// The parts of DeepSeek Harness that the bundle uses, and the shapes that its files share. For the type checker only.

type Disposer = () => unknown;
// biome-ignore lint/suspicious/noExplicitAny: what crosses the bridge is typed on the Python side
type Json = any;

interface Context {
  loader: {
    import(name: "@deepseek-ai/dsh-web"): Promise<{ WebError: new (message: string, code: string) => Error }>;
    import(name: "@deepseek-ai/dsh-scope"): Promise<Scopes>;
    entries(): Iterable<{ options: { id: string }; fiber?: { config?: unknown } }>;
  };
  web: {
    registerFetchProvider(provider: {
      id: string;
      available(): boolean;
      fetch(request: { url: string }, signal?: AbortSignal): Promise<unknown>;
    }): Disposer;
  };
  tools: { register(tool: ToolDefinition): Disposer; get(name: string, scope?: object): ToolDefinition | undefined };
  systemPrompt: {
    section(section: { name: string; order: number; text: string }): Disposer;
    getSectionOrder(name: "TOOL_WEB_FETCH"): number;
  };
  agents: { get(id: string): Agent | undefined; list(): Agent[] };
  get<Name extends keyof OptionalServices>(name: Name): OptionalServices[Name] | undefined;
  on<Name extends keyof Events>(name: Name, listener: Events[Name]): Disposer;
  provide(name: string, service: object): Disposer;
  effect(setUp: () => Disposer): Disposer;
}

interface OptionalServices {
  launchEnvironment: { getFrom(name: string, sources: ("process" | "user-env")[]): { value: string } | undefined };
  agentPresets: { serviceFor(agent: Agent, name: "ccModelRoutes"): OptionalServices["ccModelRoutes"] | undefined };
  ccModelRoutes: { resolve(alias: string): Route | undefined };
  llm: {
    stream(request: Route & { system: string; messages: object[]; signal?: AbortSignal }): AsyncIterable<Chunk>;
    resolveModelInfo(provider: string, model: string, signal?: AbortSignal): Promise<{ inputModalities?: string[] }>;
  };
  attachments: { saveImage(image: { mediaType: string; data: Uint8Array }): Promise<object> };
}

interface Events {
  "agent/created"(event: { agent: Agent }): void;
  "agent/status"(event: { agent: Agent; status: string }): void;
  "agent/disposed"(event: { agent: Agent }): void;
  "agent-preset/selected"(id: string): void;
}

interface Scopes {
  scopeChainOf(scope: object): object[];
  bindScopeParent(scope: object, parent: object): unknown;
}

interface Agent {
  status: string;
  ctx: Context;
  options: Route;
  session: { requestHeader(): { config: Route } | undefined };
}

interface ToolDefinition {
  name: string;
  description: string;
  parameters: object;
  timeoutMs: number;
  output: {
    schema: object;
    render(args: Json, value: Json): object[];
    presentationMeta?(args: Json, value: Json): object;
  };
  isConcurrencySafe(): boolean;
  execute(args: Json, exec: { agent?: Agent; signal: AbortSignal }): Promise<unknown>;
  presentCall?(args: Json): object | undefined;
  presentResult?(args: Json, result: { isError: boolean; meta?: object }): object | undefined;
}

type Route = { provider?: string; model?: string; reasoningEffort?: string; maxTokens?: number };
type Finish = { kind: string; failure?: { message: string; code?: string } };
type Chunk =
  { type: "text-delta"; text: string } | { type: "finish"; reason: Finish } | { type: "usage"; usage: object };

type Question = { route: Route; system: string; user: string };
type Answer = { text: string; finish?: Finish; usage?: object };
type Ask = (question: Question) => Promise<Answer>;
type Call = (method: string, params: object, signal?: AbortSignal) => Promise<Json>;
type FetchedImage = { mediaType: string; data: string };
type Attach = (image: FetchedImage, agent?: Agent, signal?: AbortSignal) => Promise<object>;

interface Greeting {
  secretVariables: string[];
  keyVariable: string | null;
  tools: (Pick<ToolDefinition, "name" | "description" | "parameters" | "timeoutMs"> & {
    output: object;
    guidance?: string;
    parametersWithModel?: object;
  })[];
}

interface Launch {
  command(): string[];
  env: Record<string, string | undefined>;
  home: string;
  variable(name: string | null): string | undefined;
}
