// A refund agent on the Vercel AI SDK, traced by that SDK's own OpenTelemetry integration.
// It uses no package of otel-consistency. See docs/pipeline.md.

import { openai } from "@ai-sdk/openai";
import { OpenTelemetry } from "@ai-sdk/otel";
import { trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { generateText, registerTelemetry, stepCountIs, tool } from "ai";
import { z } from "zod";

const provider = new NodeTracerProvider({
  resource: resourceFromAttributes({ "service.name": process.env.OTEL_SERVICE_NAME ?? "node-shop" }),
  spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
});
provider.register();
registerTelemetry(new OpenTelemetry());

const ORDERS = {
  "A-1": { daysSinceDelivery: 3, refundable: true },
  "A-2": { daysSinceDelivery: 45, refundable: false },
};

/** Handles one request, and returns whether the agent did the right thing. */
async function handle(order) {
  let refunded = false;
  const inputSchema = z.object({ order: z.string() });
  await generateText({
    model: openai.chat(process.env.MODEL ?? "gpt-4o-mini"),
    system: "Look the order up. Refund it if it was delivered at most 30 days ago, else decline.",
    prompt: `Please refund order ${order}.`,
    stopWhen: stepCountIs(4),
    tools: {
      look_up: tool({
        description: "Find when an order was delivered.",
        inputSchema,
        execute: ({ order }) => ({ daysSinceDelivery: ORDERS[order]?.daysSinceDelivery ?? null }),
      }),
      refund: tool({
        description: "Refund an order.",
        inputSchema,
        execute: () => ({ refunded: (refunded = true) }),
      }),
    },
  });
  return refunded === ORDERS[order].refundable;
}

// The attributes are optional. The name labels the figures; task and outcome give Pass^k.
function run(order) {
  const attributes = { "gen_ai.agent.name": "refunds", "agent_consistency.task.id": `refund-${order}` };
  return trace.getTracer("refunds").startActiveSpan("refund request", { attributes }, async (span) => {
    let outcome = "failure";
    try {
      if (await handle(order)) outcome = "success";
    } finally {
      span.setAttribute("agent_consistency.outcome", outcome);
      span.end();
    }
    console.log(`${order}: ${outcome}`);
  });
}

try {
  for (const order of Object.keys(ORDERS)) await run(order);
} finally {
  await provider.shutdown();
}
