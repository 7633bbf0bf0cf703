// npm run bench:faults -- [--kills 100] [--seed 1] [--jobs 1]
import { cpus, loadavg, totalmem } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { runnerImport } from 'vite';

const { values } = parseArgs({
  options: {
    kills: { type: 'string', default: '100' },
    seed: { type: 'string', default: '1' },
    jobs: { type: 'string', default: '1' },
  },
});
// Through Vite, since the forge is the tests' own, in TypeScript.
const { module } = await runnerImport(fileURLToPath(new URL('./campaign.mjs', import.meta.url)));

const runs = [];
const plans = module.plansFor(Number(values.kills), Number(values.seed));
for await (const run of module.campaign(plans, Number(values.jobs))) {
  runs.push(run);
  const struck = run.kills.map(({ victim, moment }) => `${victim} in ${moment}`).join(', ');
  console.log(`Run ${runs.length}: ${struck}`);
  console.log(
    `  resumed after ${run.resumes.map(({ sinceBack }) => sinceBack).join(', ')} s; load average ${loadavg()[0].toFixed(1)}`,
  );
  for (const { victim, moment } of run.missed)
    console.log(`  not made, as it was dead already: ${victim} in ${moment}`);
  for (const fault of run.faults) console.log(`  FAULT: ${fault}`);
}

const kills = runs.flatMap((run) => run.kills);
const table = {};
for (const { moment, victim } of kills) {
  table[moment] ??= { command: 0, worker: 0, server: 0 };
  table[moment][victim]++;
}
console.table(table);

const sum = (key) => runs.reduce((total, run) => total + run[key], 0);
const faulty = runs.filter(({ faults }) => faults.length).length;
console.log(`${kills.length} kills in ${runs.length} runs, seed ${values.seed}. Runs with a fault: ${faulty}.`);
console.log(`Model calls: ${sum('modelCalls')}, of which ${sum('repeatedCalls')} repeat one that was in flight.`);
for (const [key, from] of Object.entries({ sinceBack: "a worker's return", sinceKill: 'the kill' })) {
  const waits = runs.flatMap(({ resumes }) => resumes.map((resume) => resume[key])).sort((a, b) => a - b);
  console.log(
    `From ${from} to work going on, ${waits.length} times: median ${waits[waits.length >> 1]} s, ` +
      `longest ${waits.at(-1)} s, ${waits.filter((seconds) => seconds > 10).length} over 10 s.`,
  );
}
console.log(`${cpus().length} x ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}.`);
process.exitCode = faulty ? 1 : 0;
