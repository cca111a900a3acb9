// Serves this folder with webpack's dev server, under the devtool that is named, and prints the address.
const webpack = require("webpack");
const loaded = require("webpack-dev-server");
const Server = loaded.default ?? loaded;

const compiler = webpack({ mode: "development", devtool: process.argv[2], infrastructureLogging: { level: "error" }, stats: "none" });
const server = new Server({ host: "127.0.0.1", port: 0, static: { directory: __dirname, watch: false } }, compiler);
server.start().then(() => console.log(`http://127.0.0.1:${server.server.address().port}`));
