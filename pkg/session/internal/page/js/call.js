/** The one function that Go sends with a call. @type {(call: [string, ...unknown[]], ...nodes: Node[]) => unknown} */
([name, ...args], ...nodes) => /** @type {any} */ (globalThis).jev[name](...args, ...nodes)
