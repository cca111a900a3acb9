/** The one function that Go sends with a call. @type {(name: string, ...args: unknown[]) => unknown} */
(name, ...args) => /** @type {any} */ (globalThis).jev[name](...args)
