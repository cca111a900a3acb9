#!/usr/bin/env node
// Stands in for `cua-driver mcp --direct`, which the npm package lacks: it serves that package's engine over stdio.
// With CUA_TEST_LOG it also appends its arguments, its environment and each call to that file.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { CuaDriver } from "@trycua/cua-driver";

const log = (entry) => process.env.CUA_TEST_LOG && appendFileSync(process.env.CUA_TEST_LOG, JSON.stringify(entry) + "\n");
log({ pid: process.pid, argv: process.argv.slice(2), env: process.env });
const driver = CuaDriver.create(undefined);
const methods = {
  async initialize() {
    const { mcpProtocolVersion, driverVersion } = await driver.metadata();
    return { protocolVersion: mcpProtocolVersion, capabilities: { tools: {} }, serverInfo: { name: "cua-driver", version: driverVersion } };
  },
  "tools/list": async () => JSON.parse(await driver.listToolsJson()),
  async "tools/call"(call) {
    log(call);
    return JSON.parse((await driver.callTool(call.name, JSON.stringify(call.arguments ?? {}))).rawJson);
  },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: await methods[method](params) }));
}
await driver.shutdown();
