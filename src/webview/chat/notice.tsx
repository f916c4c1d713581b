import type { ComponentChildren, JSX } from "preact";
import type { NoticeEntry, Offer } from "../../session/entry";
import { inert } from "../../text/visible";
import { Icon } from "../icon";
import { run } from "./store";

const OFFERS: Record<Offer, string> = {
  restart: "Restart Agent",
  startAfresh: "Start Afresh",
  showLog: "Show Log",
  install: "Install…",
  logIn: "Log In…",
  setKey: "Set API Key…",
  probe: "Probe…",
  startUnverified: "Start Unverified",
  reviewAgentConfig: "Review Config…",
};

export function Notice({
  level,
  text,
  children,
}: Pick<NoticeEntry, "level" | "text"> & { children?: ComponentChildren }): JSX.Element {
  return (
    <div class={`notice ${level}`} role={level === "error" ? "alert" : undefined}>
      <Icon name={level} />
      <div>
        <div class="verbatim">{inert(text)}</div>
        <div class="buttons">{children}</div>
      </div>
    </div>
  );
}

export function OfferButton({ offer }: { offer: Offer }): JSX.Element {
  return (
    <button type="button" class="secondary" onClick={run(offer)}>
      {OFFERS[offer]}
    </button>
  );
}
