import ace from "ace-builds";
import "ace-builds/src-noconflict/mode-javascript";
import "ace-builds/src-noconflict/mode-python";
import { root, report } from "./shell.js";

function editor(label, mode, value) {
  root.appendChild(document.createElement("h3")).textContent = label;
  const box = root.appendChild(document.createElement("div"));
  box.style.cssText = "width: 640px; height: 220px; border: 1px solid #999";
  return ace.edit(box, { mode: `ace/mode/${mode}`, value, useWorker: false, textInputAriaLabel: label });
}
const script = editor("Script", "javascript", "// Replace me.\nfunction old() {\n    return 0;\n}\n");
const job = editor("Nightly job", "python", "");
report(() => ({ script: script.getValue(), job: job.getValue() }));
