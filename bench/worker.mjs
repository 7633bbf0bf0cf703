// Fieldwork's worker in a process of its own, which tells its parent what it has used whenever that asks.
import { subscribe } from 'node:diagnostics_channel';
import { startWorker } from '../dist/worker.js';

let processes = 0;
subscribe('child_process', () => processes++);

await startWorker({ workspaces: process.argv.slice(2) });
process.on('message', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  process.send({ peakMegabytes: maxRSS / 1024, cpuMs: (userCPUTime + systemCPUTime) / 1000, processes });
});
process.on('disconnect', () => process.exit());
process.send('polling');
