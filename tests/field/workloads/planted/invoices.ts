// An Express app whose handler is slow after an await. A request for /quit stops the server.
import express from "express";
import { setImmediate } from "node:timers/promises";

interface Line {
  item: string;
  cents: number;
}

async function fetchLines(invoice: number): Promise<Line[]> {
  await setImmediate();
  return Array.from({ length: 300 }, (_, item) => ({ item: `part-${item}`, cents: (item * invoice) % 997 }));
}

const app = express();

app.get("/invoice/:number", async (request, response) => {
  const lines = await fetchLines(Number(request.params.number));
  const labels = lines.slice(0, 60).map((line) => new Intl.NumberFormat("en").format(line.cents)); // the slow line
  response.json({ labels });
});

app.get("/quit", (_, response) => response.end(() => process.exit(0)));

app.listen(Number(process.argv[2]), "127.0.0.1");
