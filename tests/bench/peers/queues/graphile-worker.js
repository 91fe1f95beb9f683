// With its defaults, each worker claims one job and deletes it when its task returns.

import { setTimeout } from "node:timers/promises";

import { Logger, makeWorkerUtils, run } from "graphile-worker";
import pg from "pg";

import { countJob, ended, jobs, plan, reportStored } from "./meter.js";

// Standard output is for the harness.
const logger = new Logger(() => (level, message) => console.error(level, message));
// Of the size that it would choose. A pool of its own would be closed with deletes still waiting in it.
const pgPool = new pg.Pool({ connectionString: plan.url, max: 10 });
const options = { pgPool, logger };

const utils = await makeWorkerUtils(options);
await utils.addJobs(jobs.map((payload) => ({ identifier: "work", payload })));
// Else its plans are made for the empty table.
await pgPool.query("analyze");

const taskList = { work: countJob };
const runner = await run({ ...options, taskList, concurrency: plan.claimers, noHandleSignals: true });
await ended;
await runner.stop();
// It stops without waiting for its last deletes.
const count = async (rows) => (await pgPool.query(`select count(*)::int from ${rows}`)).rows[0].count;
for (let tries = 0; tries < 100 && (await count("graphile_worker.jobs where locked_at is not null")); tries += 1) {
  await setTimeout(50);
}
reportStored(jobs.length - (await count("graphile_worker.jobs")));
await utils.release();
await pgPool.end();
