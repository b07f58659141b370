// A hook that uses OpenAI's own SDK, changed in nothing but its base URL and key.
import OpenAI from "openai";

const client = new OpenAI({ baseURL: `${process.env.ECLUSE_GATEWAY}/model`, apiKey: process.env.ECLUSE_JOB_TOKEN, maxRetries: 0 });
const request = { model: "some-model", messages: [{ role: "user", content: "Say hello." }] };

const whole = await client.chat.completions.create(request);
let streamed = "";
for await (const chunk of await client.chat.completions.create({ ...request, stream: true, stream_options: { include_usage: true } })) {
  streamed += chunk.choices[0]?.delta.content ?? "";
}
console.log(`${whole.choices[0].message.content} ${streamed}`);
