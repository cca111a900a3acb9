// One server over stdio, with a count of what it returns to its host.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

/** Starts a server in a home of its own, so that no setting of the user's applies. */
export async function connect({ home, verbose }, command, args, env = {}) {
  const transport = new StdioClientTransport({ command, args, cwd: home, env: { HOME: home, ...env }, stderr: verbose ? 'inherit' : 'ignore' });
  const client = new Client({ name: 'jev-mcp-bench', version: '1' });
  await client.connect(transport);
  const spent = { calls: 0, bytes: 0 };
  return {
    pid: transport.pid,
    spent,
    close: () => client.close(),
    async call(name, input) {
      const began = performance.now();
      const result = await client.callTool({ name, arguments: input }, undefined, { timeout: 120_000 });
      const text = result.content.map((block) => block.text ?? block.data ?? '').join('\n');
      const bytes = Buffer.byteLength(text);
      spent.calls++;
      spent.bytes += bytes;
      if (verbose) console.error(`${name} ${JSON.stringify(input)}: ${Math.round(performance.now() - began)} ms, ${bytes} bytes\n${text.slice(0, 1500)}\n`);
      if (result.isError) throw new Error(`${name}: ${text.slice(0, 300)}`);
      return text;
    },
    async toolListBytes() {
      const tools = [];
      let cursor;
      do {
        const page = await client.listTools({ cursor });
        tools.push(...page.tools);
        cursor = page.nextCursor;
      } while (cursor);
      return Buffer.byteLength(JSON.stringify(tools));
    },
  };
}
