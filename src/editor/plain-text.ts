import { visible } from "../text/visible";

/** A notification turns `[label](command:…)` into a link that runs the command. */
export function notificationText(text: string): string {
  return visible(text).replaceAll("](", "] (");
}

/** A quick pick and the status bar turn `$(name)` into an icon. */
export function pickText(text: string): string {
  return visible(text).replaceAll("$(", "\\$(");
}
