// Prints server.json for a release: node scripts/server-json.js VERSION BUNDLE...
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";

const [version, ...bundles] = process.argv.slice(2);
const server = JSON.parse(readFileSync(new URL("../server.json", import.meta.url), "utf8"));
const packages = bundles.map((file) => ({
  registryType: "mcpb",
  identifier: `${server.repository.url}/releases/download/v${version}/${basename(file)}`,
  version,
  fileSha256: createHash("sha256").update(readFileSync(file)).digest("hex"),
  transport: { type: "stdio" },
}));
console.log(JSON.stringify({ ...server, version, packages }, null, 2));
