import { html } from "@codemirror/lang-html";
import { EditorView, basicSetup } from "codemirror";
import { root, report } from "./shell.js";

function editor(label, doc) {
  const parent = root.appendChild(document.createElement("div"));
  parent.innerHTML = `<p id="${label}">${label}</p>`;
  return new EditorView({
    parent,
    doc,
    extensions: [
      basicSetup,
      html(),
      EditorView.contentAttributes.of({ "aria-labelledby": label }),
      EditorView.theme({ "&": { height: "260px", border: "1px solid #999" } }),
    ],
  });
}

const template = editor("Template", "<p>Old</p>");
const archive = editor("Archive", Array.from({ length: 300 }, (_, i) => `<p>Old line ${i + 1}</p>`).join("\n"));

report(() => ({ template: template.state.doc.toString(), archive: archive.state.doc.toString() }));
