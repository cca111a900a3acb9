import { createRoot } from "react-dom/client";
import { useDropzone } from "react-dropzone";
import { root, report } from "./shell.js";

const zone = { width: 400, margin: 24, padding: 24, border: "2px dashed #999" };

const state = { photos: [], contracts: [], imports: [] };
report(() => state);

const keepIn = (key) => async (files) => {
  for (const f of files) state[key].push({ name: f.name, text: await f.text() });
};

function Photos() {
  const { getRootProps, getInputProps } = useDropzone({ onDrop: keepIn("photos") });
  return (
    <div {...getRootProps({ style: zone })}>
      <input {...getInputProps()} />
      <p>Drop photos here, or click to choose</p>
    </div>
  );
}

function Contracts() {
  const { getRootProps, getInputProps, open } = useDropzone({ onDrop: keepIn("contracts"), noClick: true, noKeyboard: true });
  return (
    <div {...getRootProps({ style: zone })}>
      <input {...getInputProps()} />
      <p>Drop contracts here</p>
      <button type="button" onClick={open}>Browse</button>
    </div>
  );
}

function chooseImport() {
  const input = document.createElement("input");
  input.type = "file";
  input.onchange = () => keepIn("imports")([...input.files]);
  input.click();
}

createRoot(root).render(
  <>
    <Photos />
    <Contracts />
    <button style={{ margin: 24 }} onClick={chooseImport}>Import</button>
  </>,
);
