interface Api<FromView> {
  postMessage(message: FromView): void;
}

declare function acquireVsCodeApi<FromView>(): Api<FromView>;

/** A view's line to the extension. A page can open it once. */
export function openChannel<ToView, FromView>(receive: (message: ToView) => void): Api<FromView> {
  window.addEventListener("message", (event: MessageEvent<ToView>) => receive(event.data));
  return acquireVsCodeApi();
}
