import type { Page } from "../../history/query";

export type ToDecisions = ({ type: "page"; revealed?: string } & Page) | { type: "error"; text: string };

export type FromDecisions = { type: "ready" } | { type: "more" } | { type: "open"; path: string };
