import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import type { ContentBlock, PromptCapabilities } from "@agentclientprotocol/sdk";

export interface Image {
  mimeType: string;
  /** In base 64. */
  data: string;
}

export type Attachment =
  /** A file or a folder, which the agent reads through its own tools, and so through the gate. */
  | { type: "link"; name: string; path: string }
  | { type: "text"; name: string; path: string; text: string }
  | ({ type: "image"; name: string } & Image);

export interface Prompt {
  text: string;
  attachments: Attachment[];
}

/** Each attachment in the richest form that the agent takes. */
export function blocksOf({ text, attachments }: Prompt, notes: string[], takes: PromptCapabilities): ContentBlock[] {
  const attached = attachments.map((attachment): ContentBlock => {
    if (attachment.type === "image") {
      if (!takes.image) throw new Error("This agent takes no images, so the message was not sent.");
      return { type: "image", mimeType: attachment.mimeType, data: attachment.data };
    }
    const uri = pathToFileURL(attachment.path).href;
    if (attachment.type === "link") return { type: "resource_link", uri, name: basename(attachment.path) };
    const body = `${attachment.name}:\n${attachment.text}`;
    return takes.embeddedContext ? { type: "resource", resource: { uri, text: body } } : { type: "text", text: body };
  });
  return [{ type: "text", text }, ...attached, ...notes.map((note): ContentBlock => ({ type: "text", text: note }))];
}
