import * as monaco from "monaco-editor/editor/editor.api.js";
import "monaco-editor/languages/definitions/javascript/register.js";
import { root, report } from "./shell.js";

// Editing needs no worker, so this one never answers.
self.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob([], { type: "text/javascript" }))) };

function editor(label, editContext) {
  root.appendChild(document.createElement("p")).textContent = label;
  const box = root.appendChild(document.createElement("div"));
  box.style.cssText = "width: 800px; height: 240px; border: 1px solid #999";
  return monaco.editor.create(box, { value: "// old\nlet old = 1;", language: "javascript", ariaLabel: label, editContext });
}

const script = editor("Script", true);
const hook = editor("Hook", false);

report(() => ({ script: script.getValue(), hook: hook.getValue() }));
