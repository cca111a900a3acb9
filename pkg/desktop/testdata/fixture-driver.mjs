#!/usr/bin/env node
// Stands in for cua-driver on another system. It answers from the file CUA_TEST_FIXTURE, and appends each call to CUA_TEST_LOG.
// A reply is filed under its tool, or its tool and window. A list of replies is used in order, and its last one from then on.
// "changes" gives, for a tool and token, the text that such a call replaces in all later replies.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

let { tools, replies, changes = {} } = JSON.parse(readFileSync(process.env.CUA_TEST_FIXTURE, "utf8"));
const log = (entry) => appendFileSync(process.env.CUA_TEST_LOG, JSON.stringify(entry) + "\n");
const refuse = (code, message) => ({ isError: true, content: [{ type: "text", text: message }], structuredContent: { status: "refused", refusal: { code, message } } });
const schema = (names) => ({ type: "object", properties: Object.fromEntries(names.map((name) => [name, {}])) });
log({ pid: process.pid });

const methods = {
  initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "cua-driver", version: "0.34.0" } }),
  "tools/list": () => ({ tools: Object.entries(tools).map(([name, names]) => ({ name, inputSchema: schema(names) })) }),
  "tools/call"({ name, arguments: args = {} }) {
    log({ name, arguments: args });
    const unknown = Object.keys(args).find((key) => !tools[name].includes(key));
    if (unknown) return refuse("invalid_arguments", `${name}: unknown argument ${unknown}`);
    let reply = replies[`${name} ${args.window_id}`] ?? replies[name];
    if (Array.isArray(reply)) reply = reply.length > 1 ? reply.shift() : reply[0];
    const change = changes[`${name} ${args.element_token}`];
    if (change && !reply.isError) replies = JSON.parse(JSON.stringify(replies).replaceAll(...change));
    return reply;
  },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: methods[method](params) }));
}
