// Puts a fetched image in the host's store of attachments, from which the host shows it to the model.

import { Failure } from "./bridge.js";
import { callerOf } from "./model.js";

/** @type {(ctx: Context, image: FetchedImage, agent?: Agent, signal?: AbortSignal) => Promise<object>} */
export async function attachImage(ctx, { mediaType, data }, agent, signal) {
  /** @param {string} cause */
  const refusal = (cause) =>
    new Failure(`The content type is ${mediaType}, and ${cause}.`, "WEB_UNSUPPORTED_CONTENT_TYPE");
  const attachments = ctx.get("attachments");
  const { provider, model } = callerOf(agent);
  const info = provider && model ? await ctx.get("llm")?.resolveModelInfo(provider, model, signal) : undefined;
  if (!attachments || !info?.inputModalities?.includes("image")) {
    throw refusal(
      "this model takes no images. Read a page or a PDF in another format, or save the picture for the user " +
        "with `outfetch URL --format image -o FILE`",
    );
  }
  try {
    // Through JSON, since a tool's value may hold nothing undefined.
    return JSON.parse(JSON.stringify(await attachments.saveImage({ mediaType, data: Buffer.from(data, "base64") })));
  } catch (error) {
    throw refusal(`Harness would not take the image (${/** @type {{ code?: string }} */ (error).code ?? "no reason"})`);
  }
}
