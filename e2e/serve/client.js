// Usage: node client.js BASE_URL CALL...
// Makes each call with the openai package, and prints a list of what came of them.
// A call is JSON: {"model", "tools": BOOLEAN, "stream": BOOLEAN, "extra": MEMBERS}.
import OpenAI from "openai";
import { zodFunction, zodResponseFormat } from "openai/helpers/zod";
import { z } from "zod";

const [baseURL, ...calls] = process.argv.slice(2);
const client = new OpenAI({ baseURL, apiKey: "sk-test-0123456789" });
const Trip = z.object({ city: z.enum(["Oslo", "Rio de Janeiro", "苏州"]), days: z.number().int().min(1).max(30) });

async function make({ model, tools, stream, extra }) {
  const request = { model, messages: [{ role: "user", content: "Plan a trip." }], ...extra };
  if (tools) request.tools = [zodFunction({ name: "book", parameters: Trip })];
  else request.response_format = zodResponseFormat(Trip, "trip");

  try {
    const { completions } = client.chat;
    const reply = await (stream ? completions.stream(request).finalChatCompletion() : completions.parse(request));
    const { message, finish_reason } = reply.choices[0];
    return {
      content: message.parsed ? JSON.stringify(message.parsed) : message.content,
      calls: message.tool_calls?.map((call) => `${call.function.name} ${JSON.stringify(call.function.parsed_arguments)}`),
      finish: finish_reason,
    };
  } catch (error) {
    if (!(error instanceof OpenAI.APIError)) throw error;
    return { status: error.status, code: error.code };
  }
}

console.log(JSON.stringify(await Promise.all(calls.map((call) => make(JSON.parse(call))))));
