// Puts an official TypeScript client between a Go test and the server. The test
// writes JSON-RPC lines to stdin as if this were the server, and the client
// does the real talking, with its own framing, validation and limits.
//
//   node relay.js v1|v2|v2-2026 stdio BINARY
//   node relay.js v1|v2|v2-2026 sse|http URL
import { createInterface } from "node:readline";

const [version, kind, address] = process.argv.slice(2);
const v1 = version === "v1";
const write = (message) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
const load = (path) => import(v1 ? `@modelcontextprotocol/sdk/client/${path}.js` : `@modelcontextprotocol/client${path === "stdio" ? "/stdio" : ""}`);

async function openTransport() {
  if (kind === "stdio") {
    const { StdioClientTransport } = await load("stdio");
    return new StdioClientTransport({ command: address, env: process.env });
  }
  const token = process.env.JEV_MCP_TOKEN;
  const options = { requestInit: { headers: token ? { Authorization: `Bearer ${token}` } : {} } };
  if (kind === "sse") return new (await load("sse")).SSEClientTransport(new URL(address), options);
  return new (await load("streamableHttp")).StreamableHTTPClientTransport(new URL(address), options);
}

let client;
let samples = 0;
const sampling = new Map();
const calls = new Map();

async function connect({ capabilities, clientInfo }) {
  const { Client } = await load("index");
  const era = { "v2": { mode: "auto" }, "v2-2026": { mode: { pin: "2026-07-28" } } }[version];
  client = new Client(clientInfo, { capabilities, versionNegotiation: era });
  client.onerror = (error) => write({ method: "relay/error", params: { message: String(error) } });
  if (capabilities.sampling) {
    const method = v1 ? (await import("@modelcontextprotocol/sdk/types.js")).CreateMessageRequestSchema : "sampling/createMessage";
    client.setRequestHandler(method, ({ params }) => new Promise((resolve, reject) => {
      const id = `sample-${++samples}`;
      sampling.set(id, { resolve, reject });
      write({ id, method: "sampling/createMessage", params });
    }));
  }
  await client.connect(await openTransport());
  return { instructions: client.getInstructions(), protocolVersion: client.getNegotiatedProtocolVersion?.() };
}

function callTool(id, { name, arguments: args }) {
  calls.set(id, new AbortController());
  const options = {
    signal: calls.get(id).signal,
    timeout: 300_000,
    onprogress: (params) => write({ method: "notifications/progress", params }),
  };
  return v1 ? client.callTool({ name, arguments: args }, undefined, options) : client.callTool({ name, arguments: args }, options);
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result, error } = JSON.parse(line);
  const answer = (work) => work.then(
    (result) => write({ id, result }),
    (error) => write({ id, error: { code: -32000, message: String(error) } }),
  );
  if (method === "initialize") answer(connect(params));
  else if (method === "tools/list") answer(client.listTools());
  else if (method === "tools/call") answer(callTool(id, params));
  else if (method === "notifications/cancelled") calls.get(params.requestId).abort();
  else if (error) sampling.get(id).reject(new Error(error.message));
  else if (result) sampling.get(id).resolve(result);
}
if (client) client.onerror = undefined;
await client?.close();
process.exit();
