// npm run bench:faults -- [--setup embedded|fleet] [--kills 100] [--rounds 1] [--seed 1] [--jobs 1]
//
// Carries one request through two repositories, with a scripted model, a check in each and a local stand-in for GitHub:
// once undisturbed, and then again and again with SIGKILL. Kills fall in a commit, a model call or a check, during and
// just after a push to a repository or the store, after a pull request is made, and at seeded times. Except at those
// times, the step is held until the kill is made, so that the kill falls inside it.
//
// `embedded` is the embedded host, with checks unconfined. `fleet` has a separate Temporal server, two workers that share
// only that and a remote store, and checks in the sandbox; a killed worker there may also lose its `.fieldwork/`.
import { cpus, loadavg, totalmem } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { runnerImport } from 'vite';

const DEFAULTS = { setup: 'embedded', kills: '100', rounds: '1', seed: '1', jobs: '1' };
const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, value]) => [name, { type: 'string', default: value }]),
  ),
});
// Through Vite, since the forge is the tests' own, in TypeScript.
const { module } = await runnerImport(fileURLToPath(new URL('./campaign.mjs', import.meta.url)));
const setup = module.SETUPS[values.setup];
if (!setup) throw new Error(`--setup: write ${Object.keys(module.SETUPS).join(' or ')}.`);

const disturb = await module.prepareCampaign(setup);
const runs = [];
const kills = [];
let started = 0;

async function takeRuns() {
  while (kills.length < Number(values.kills)) {
    const number = started++;
    const run = await disturb(
      module.planRun(setup, { seed: Number(values.seed), number, rounds: Number(values.rounds) }),
    );
    runs.push(run);
    kills.push(...run.kills);
    console.log(`Run ${number + 1}: ${run.kills.map(({ victim, moment }) => `${victim} in ${moment}`).join(', ')}`);
    console.log(`  ${kills.length} kills so far; load average ${loadavg()[0].toFixed(1)}`);
    for (const fault of run.faults) console.log(`  FAULT: ${fault}`);
  }
}
await Promise.all(Array.from({ length: Number(values.jobs) }, takeRuns));

const none = () => Object.fromEntries(setup.victims.map((victim) => [victim, 0]));
const table = Object.fromEntries(setup.moments.map((moment) => [moment, none()]));
for (const { moment, victim } of kills) table[moment][victim]++;
console.table(table);

const sum = (key) => runs.reduce((total, run) => total + run[key], 0);
const faulty = runs.filter(({ faults }) => faults.length).length;
console.log(`${kills.length} kills in ${runs.length} runs, seed ${values.seed}. Runs with a fault: ${faulty}.`);
console.log(`Model calls: ${sum('modelCalls')}, of which ${sum('repeatedCalls')} repeat one that was in flight.`);
for (const [key, from] of Object.entries({ sinceBack: "a worker's return", sinceKill: 'the kill' })) {
  const waits = runs.flatMap(({ resumes }) => resumes.flatMap((resume) => resume[key] ?? [])).sort((a, b) => a - b);
  if (!waits.length) continue;
  console.log(
    `From ${from} to work going on, ${waits.length} times: median ${waits[waits.length >> 1]} s, ` +
      `longest ${waits.at(-1)} s, ${waits.filter((seconds) => seconds > 10).length} over 10 s.`,
  );
}
console.log(`${cpus().length} x ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}.`);
process.exitCode = faulty ? 1 : 0;
