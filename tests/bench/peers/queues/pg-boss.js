// Each claimer fetches one job and completes it.

import { PgBoss } from "pg-boss";

import { countJob, jobs, over, plan, reportStored } from "./meter.js";

const boss = new PgBoss({ connectionString: plan.url, openTelemetry: { enabled: false } });
await boss.start();
await boss.createQueue("work");
await boss.insert("work", jobs.map((data) => ({ data })));
const database = boss.getDb();
// Else its plans are made for the empty table.
await database.executeSql("analyze");

async function claimer() {
  while (!over) {
    const [job] = await boss.fetch("work");
    if (!job) return;
    await boss.complete("work", job.id);
    countJob();
  }
}

await Promise.all(Array.from({ length: plan.claimers }, claimer));
const completed = "pgboss.job where name = 'work' and state = 'completed'";
const { rows } = await database.executeSql(`select count(*)::int from ${completed}`);
reportStored(rows[0].count);
await boss.stop();
