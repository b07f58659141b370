// The peers that are written in JavaScript. Each row prints its figures as a JSON array.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import Bottleneck from "bottleneck";
import { Queue, Worker } from "bullmq";

const [row, ...words] = process.argv.slice(2);
const numbers = words.map(Number);
/** Random text that has a size as JSON. @param {number} size */
const text = (size) => randomBytes(size).toString("base64url").slice(0, size - 2);
const payload = text(200);
const connection = { host: "127.0.0.1", port: numbers[0] };

/** @param {number} count @param {() => Promise<unknown>} work */
async function perSecond(count, work) {
  const began = performance.now();
  await work();
  return [(1000 * count) / (performance.now() - began)];
}

/** @param {number} count @param {import("bullmq").JobsOptions} [opts] */
async function filled(count, opts, name = "jobs", data = payload) {
  const queue = new Queue(name, { connection });
  for (let left = count; left > 0; left -= 1000) {
    await queue.addBulk(Array.from({ length: Math.min(left, 1000) }, () => ({ name: "job", data, opts })));
  }
  return queue;
}

/**
 * Runs a worker until count jobs have ended, and resolves to how many failed.
 * @param {number} count @param {() => Promise<unknown>} handle @param {Partial<import("bullmq").WorkerOptions>} options
 * @returns {Promise<number>}
 */
function work(count, handle, options, name = "jobs") {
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
    /** @type {{Jobs: number, Queues: number, Workers: number, PayloadBytes: number, FailEvery: number}} */
    const { Jobs, Queues, Workers, PayloadBytes, FailEvery } = JSON.parse(words[1]);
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
    /** @type {number[]} */
    const waits = [];
    /** @type {(at: number) => void} */
    let started = () => {};
    void work(Infinity, async () => started(performance.now()), { concurrency: 100 });
    for (let i = -20; i < numbers[1]; i++) {
      await sleep(3);
      const start = new Promise((resolve) => (started = resolve));
      const began = performance.now();
      await queue.add("job", payload);
      const wait = (await start) - began;
      if (i >= 0) waits.push(wait);
    }
    waits.sort((a, b) => a - b);
    return [0.5, 0.99].map((share) => waits[Math.floor(share * waits.length)]);
  },
  // The two rows of pacing print the time of each start, in milliseconds.
  async pacing() {
    const [, count, gap] = numbers;
    /** @type {number[]} */
    const starts = [];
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

const figures = await rows[/** @type {keyof typeof rows} */ (row)]();
process.stdout.write(JSON.stringify(figures), () => process.exit());
