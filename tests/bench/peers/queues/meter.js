// What both queues share: the plan, and the three lines of JSON that the harness reads.

// Jobs that are done before the clock starts, so that the code is compiled and the connections are open.
const WARM_UP = 2000;

export const plan = JSON.parse(process.argv[2]);
export const jobs = Array.from({ length: WARM_UP + plan.queued }, () => ({ number: crypto.randomUUID() }));

const say = (message) => console.log(JSON.stringify(message));
const end = Promise.withResolvers();
let done = 0;
let began;
let cpuBefore;

export let over = false;
export const ended = end.promise;

export function countJob() {
  done += 1;
  if (done === WARM_UP) {
    say({ began: true });
    began = performance.now();
    cpuBefore = process.cpuUsage();
  }
  if (over || done <= WARM_UP) return;
  const seconds = (performance.now() - began) / 1000;
  if (seconds >= plan.seconds || done === jobs.length) {
    const { user, system } = process.cpuUsage(cpuBefore);
    say({ count: done - WARM_UP, seconds, cpuSeconds: (user + system) / 1e6 });
    over = true;
    end.resolve();
  }
}

export function reportStored(stored) {
  say({ acknowledged: done, stored });
}
