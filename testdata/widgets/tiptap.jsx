import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";
import { root, report } from "./shell.js";

root.innerHTML = `
  <style>.tiptap { min-height: 200px; padding: 8px; border: 1px solid #999; }</style>
  <p id="label">Notes</p><div id="editor"></div>`;
const editor = new Editor({
  element: root.querySelector("#editor"),
  extensions: [StarterKit],
  content: "<p>Old first line</p><p>Old <b>second</b> line</p>",
  editorProps: { attributes: { "aria-labelledby": "label" } },
});

/** The marks and nodes in use, other than those of plain text. */
function formats() {
  const names = [];
  editor.state.doc.descendants((node) => {
    names.push(node.type.name, ...node.marks.map((m) => m.type.name));
  });
  return names.filter((n) => !["paragraph", "text", "hardBreak"].includes(n));
}

report(() => ({ text: editor.getText({ blockSeparator: "\n" }), formats: formats() }));
