// The codicons in use. The whole font would be a seventh of the package.
import arrowDown from "@vscode/codicons/src/icons/arrow-down.svg";
import arrowRight from "@vscode/codicons/src/icons/arrow-right.svg";
import arrowSwap from "@vscode/codicons/src/icons/arrow-swap.svg";
import attach from "@vscode/codicons/src/icons/attach.svg";
import bellDot from "@vscode/codicons/src/icons/bell-dot.svg";
import check from "@vscode/codicons/src/icons/check.svg";
import chevronDown from "@vscode/codicons/src/icons/chevron-down.svg";
import chevronRight from "@vscode/codicons/src/icons/chevron-right.svg";
import chip from "@vscode/codicons/src/icons/chip.svg";
import circleLargeOutline from "@vscode/codicons/src/icons/circle-large.svg";
import circleSlash from "@vscode/codicons/src/icons/circle-slash.svg";
import clock from "@vscode/codicons/src/icons/clockface.svg";
import close from "@vscode/codicons/src/icons/close.svg";
import compass from "@vscode/codicons/src/icons/compass.svg";
import copy from "@vscode/codicons/src/icons/copy.svg";
import dash from "@vscode/codicons/src/icons/dash.svg";
import debugDisconnect from "@vscode/codicons/src/icons/debug-disconnect.svg";
import debugStop from "@vscode/codicons/src/icons/debug-stop.svg";
import diffMultiple from "@vscode/codicons/src/icons/diff-multiple.svg";
import discard from "@vscode/codicons/src/icons/discard.svg";
import edit from "@vscode/codicons/src/icons/edit.svg";
import error from "@vscode/codicons/src/icons/error.svg";
import file from "@vscode/codicons/src/icons/file.svg";
import filter from "@vscode/codicons/src/icons/filter.svg";
import folder from "@vscode/codicons/src/icons/folder.svg";
import globe from "@vscode/codicons/src/icons/globe.svg";
import history from "@vscode/codicons/src/icons/history.svg";
import hubot from "@vscode/codicons/src/icons/hubot.svg";
import info from "@vscode/codicons/src/icons/info.svg";
import lightbulb from "@vscode/codicons/src/icons/lightbulb.svg";
import linkExternal from "@vscode/codicons/src/icons/link-external.svg";
import selection from "@vscode/codicons/src/icons/list-selection.svg";
import loading from "@vscode/codicons/src/icons/loading.svg";
import lock from "@vscode/codicons/src/icons/lock.svg";
import pass from "@vscode/codicons/src/icons/pass.svg";
import passFilled from "@vscode/codicons/src/icons/pass-filled.svg";
import question from "@vscode/codicons/src/icons/question.svg";
import search from "@vscode/codicons/src/icons/search.svg";
import send from "@vscode/codicons/src/icons/send.svg";
import settings from "@vscode/codicons/src/icons/settings.svg";
import shield from "@vscode/codicons/src/icons/shield.svg";
import terminal from "@vscode/codicons/src/icons/terminal.svg";
import tools from "@vscode/codicons/src/icons/tools.svg";
import trash from "@vscode/codicons/src/icons/trash.svg";
import unlock from "@vscode/codicons/src/icons/unlock.svg";
import warning from "@vscode/codicons/src/icons/warning.svg";
import type { JSX } from "preact";

const ICONS = {
  "arrow-down": arrowDown,
  "arrow-right": arrowRight,
  "arrow-swap": arrowSwap,
  attach,
  "bell-dot": bellDot,
  check,
  "chevron-down": chevronDown,
  "chevron-right": chevronRight,
  chip,
  "circle-large-outline": circleLargeOutline,
  "circle-slash": circleSlash,
  clock,
  close,
  compass,
  copy,
  dash,
  "debug-disconnect": debugDisconnect,
  "debug-stop": debugStop,
  "diff-multiple": diffMultiple,
  discard,
  edit,
  error,
  file,
  filter,
  folder,
  globe,
  history,
  hubot,
  info,
  lightbulb,
  "link-external": linkExternal,
  loading,
  lock,
  pass,
  "pass-filled": passFilled,
  question,
  search,
  selection,
  send,
  settings,
  shield,
  terminal,
  tools,
  trash,
  unlock,
  warning,
};

export type IconName = keyof typeof ICONS;

export function Icon({ name, label }: { name: IconName; label?: string }): JSX.Element {
  const meaning = label ? ({ role: "img", "aria-label": label, title: label } as const) : { "aria-hidden": true };
  const style = { maskImage: `url("data:image/svg+xml,${encodeURIComponent(ICONS[name])}")` };
  return <span class={`codicon codicon-${name}`} style={style} {...meaning} />;
}
