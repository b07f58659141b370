// The peers that are written for Node.js. Each row prints its figures as a JSON array.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import Bottleneck from "bottleneck";
import { type JobsOptions, Queue, Worker, type WorkerOptions } from "bullmq";

type Workload = Record<"Jobs" | "Queues" | "Workers" | "PayloadBytes" | "FailEvery", number>;

const [row, ...words] = process.argv.slice(2);
const numbers = words.map(Number);
/** Random text that has a size as JSON. */
const text = (size: number) => randomBytes(size).toString("base64url").slice(0, size - 2);
const payload = text(200);
const connection = { host: "127.0.0.1", port: numbers[0] };

async function perSecond(count: number, work: () => Promise<unknown>) {
  const began = performance.now();
  await work();
  return [(1000 * count) / (performance.now() - began)];
}

async function filled(count: number, opts?: JobsOptions, name = "jobs", data = payload) {
  const queue = new Queue(name, { connection });
  for (let left = count; left > 0; left -= 1000) {
    await queue.addBulk(Array.from({ length: Math.min(left, 1000) }, () => ({ name: "job", data, opts })));
  }
  return queue;
}

/** Runs a worker until count jobs have ended, and resolves to how many failed. */
function work(count: number, handle: () => Promise<unknown>, options: Partial<WorkerOptions>, name = "jobs"): Promise<number> {
  return new Promise((resolve) => {
    let failed = 0;
    const ended = () => --count === 0 && resolve(failed);
    new Worker(name, handle, { connection, ...options }).on("completed", ended).on("failed", (job) => {
      if (job?.finishedOn) {
        failed++;
        ended();
      }
    });
  });
}

const rows = {
  async drain() {
    const { Jobs, Queues, Workers, PayloadBytes, FailEvery }: Workload = JSON.parse(words[1]);
    const names = Array.from({ length: Queues || 1 }, (_, i) => `q${i}`);
    const each = Jobs / names.length;
    const submitted = await perSecond(Jobs, async () => {
      for (const name of names) await filled(each, FailEvery ? { attempts: 20 } : undefined, name, text(PayloadBytes));
    });
    let attempts = 0;
    const handle = async () => {
      if (++attempts % FailEvery === 0) throw new Error("try again");
    };
    const drained = await perSecond(Jobs, () => Promise.all(names.map((name) => work(each, handle, { concurrency: Workers || 100 }, name))));
    return [...drained, ...submitted];
  },
  async submit() {
    const queue = await filled(0);
    let left = numbers[1];
    const caller = async () => {
      while (left-- > 0) await queue.add("job", payload);
    };
    return perSecond(numbers[1], () => Promise.all(Array.from({ length: numbers[2] }, caller)));
  },
  async latency() {
    const queue = await filled(0);
    const waits: number[] = [];
    let start = Promise.withResolvers<number>();
    void work(Infinity, async () => start.resolve(performance.now()), { concurrency: 100 });
    for (let i = -20; i < numbers[1]; i++) {
      await sleep(3);
      start = Promise.withResolvers();
      const began = performance.now();
      await queue.add("job", payload);
      const wait = (await start.promise) - began;
      if (i >= 0) waits.push(wait);
    }
    waits.sort((a, b) => a - b);
    return [0.5, 0.99].map((share) => waits[Math.floor(share * waits.length)]);
  },
  // The two rows of pacing print the time of each start, in milliseconds.
  async pacing() {
    const [, count, gap] = numbers;
    const starts: number[] = [];
    await filled(count);
    await work(count, async () => starts.push(performance.now()), { concurrency: 3, limiter: { max: 1, duration: gap } });
    return starts;
  },
  bottleneck() {
    const [count, gap] = numbers;
    const limiter = new Bottleneck({ maxConcurrent: 3, minTime: gap });
    return Promise.all(Array.from({ length: count }, () => limiter.schedule(async () => performance.now())));
  },
  async quota() {
    await filled(numbers[1], { attempts: 3, backoff: { type: "exponential", delay: 1000 } });
    const call = async () => {
      const reply = await fetch(words[2], { method: "POST" });
      await reply.text();
      if (!reply.ok) throw new Error(reply.statusText);
    };
    return [await work(numbers[1], call, { concurrency: 10 })];
  },
};

const figures = await rows[row as keyof typeof rows]();
process.stdout.write(JSON.stringify(figures), () => process.exit());
