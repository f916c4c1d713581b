import * as vscode from "vscode";

/** One of our webview views, typed over the messages that go each way. */
export class Panel<ToView, FromView> implements vscode.Disposable {
  view?: vscode.WebviewView;
  private readonly registration: vscode.Disposable;

  constructor(
    private readonly name: "chat" | "decisions",
    extension: vscode.Uri,
    onMessage: (message: FromView) => unknown,
    onVisibility?: (visible: boolean) => void,
  ) {
    const dist = vscode.Uri.joinPath(extension, "dist");
    const resolveWebviewView = (view: vscode.WebviewView): void => {
      this.view = view;
      view.webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [dist] };
      view.webview.onDidReceiveMessage(onMessage);
      view.webview.html = page(view.webview, dist, name);
      view.onDidDispose(() => {
        if (this.view !== view) return;
        this.view = undefined;
        onVisibility?.(false);
      });
      view.onDidChangeVisibility(() => onVisibility?.(view.visible));
      onVisibility?.(true);
    };
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    this.registration = vscode.window.registerWebviewViewProvider(`gatehouse.${name}`, { resolveWebviewView }, options);
  }

  post(message: ToView): void {
    void this.view?.webview.postMessage(message);
  }

  async show(): Promise<void> {
    await vscode.commands.executeCommand(`gatehouse.${this.name}.focus`);
  }

  dispose(): void {
    this.registration.dispose();
  }
}

function page(webview: vscode.Webview, dist: vscode.Uri, name: string): string {
  const url = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString();
  const own = webview.cspSource;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; form-action 'none'; script-src ${own}; style-src ${own}; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Gatehouse</title>
<link rel="stylesheet" href="${url(`${name}.css`)}">
</head>
<body><div id="root"></div><script src="${url(`${name}.js`)}"></script></body>
</html>`;
}
