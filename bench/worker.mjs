// Fieldwork's worker in a process of its own, which tells its parent what it has used whenever that asks.
import { ChildProcess } from 'node:child_process';
import { startWorker } from '../dist/worker.js';

let processes = 0;
let startingMs = 0;
const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  const began = performance.now();
  const outcome = spawn.call(this, options);
  processes++;
  startingMs += performance.now() - began;
  return outcome;
};

await startWorker({ workspaces: process.argv.slice(2) });
process.on('message', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  process.send({ peakMegabytes: maxRSS / 1024, cpuMs: (userCPUTime + systemCPUTime) / 1000, processes, startingMs });
});
process.on('disconnect', () => process.exit());
process.send('polling');
