import Quill from "quill";
import "quill/dist/quill.snow.css";
import { root, report } from "./shell.js";

root.innerHTML = `<p id="label">Notes</p><div id="editor" style="height: 300px"><p>Old first line</p><p>Old <b>second</b> line</p></div>`;
const quill = new Quill("#editor", { theme: "snow" });
quill.root.setAttribute("aria-labelledby", "label");

// Quill's text always ends with a newline of its own.
report(() => ({
  text: quill.getText(),
  formats: quill.getContents().ops.flatMap((op) => Object.keys(op.attributes ?? {})),
}));
