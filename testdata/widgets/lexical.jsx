import { HistoryExtension } from "@lexical/history";
import { ContentEditable } from "@lexical/react/LexicalContentEditable";
import { LexicalExtensionComposer } from "@lexical/react/LexicalExtensionComposer";
import { $createHeadingNode, RichTextExtension } from "@lexical/rich-text";
import { $createParagraphNode, $createTextNode, $getRoot, defineExtension } from "lexical";
import { createRoot } from "react-dom/client";
import { root, report } from "./shell.js";
import "./lexical.css";

const editors = {};
// The model's blocks, a line each: a paragraph break and a line break both read as one newline.
const text = (editor) => editor.getEditorState().read(() => $getRoot().getChildren().map((block) => block.getTextContent()).join("\n"));
report(() => ({ notes: text(editors.notes), comment: text(editors.comment) }));

const extension = (name, $initialEditorState) => defineExtension({
  name,
  namespace: name,
  dependencies: [RichTextExtension, HistoryExtension],
  theme: { text: { bold: "bold" } },
  $initialEditorState,
  register(editor) {
    editors[name] = editor;
    return () => {};
  },
});
const notes = extension("notes", () => {
  $getRoot().append(
    $createHeadingNode("h2").append($createTextNode("Last week")),
    $createParagraphNode().append($createTextNode("We shipped the "), $createTextNode("old").toggleFormat("bold"), $createTextNode(" plan.")),
    $createParagraphNode(),
    $createParagraphNode().append($createTextNode("Nothing else happened.")),
  );
});

const editor = (label, id, config) => (
  <>
    <h3 id={id}>{label}</h3>
    <LexicalExtensionComposer extension={config} contentEditable={<ContentEditable className="editor" aria-labelledby={id} />} />
  </>
);
createRoot(root).render(<>{editor("Notes", "notes", notes)}{editor("Comment", "comment", extension("comment"))}</>);
