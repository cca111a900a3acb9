import { http, HttpResponse } from "msw";
import { setupWorker } from "msw/browser";

const worker = setupWorker(
  http.get("/api/user", () => HttpResponse.json({ name: "Ana" })),
  http.post("/api/orders", () => HttpResponse.json({ error: "sold out" }, { status: 409 })),
);
worker.start({ quiet: true }).then(() => "Ready", () => "No worker").then((state) => { document.body.append(state); });
