// Fieldwork's worker in a process of its own, which tells its parent what it has used whenever that asks.
import { ChildProcess } from 'node:child_process';
import { startWorker } from '../dist/worker.js';

// Each message to the worker's one child, the launcher, starts git.
let processes = 0;
const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  const outcome = spawn.call(this, options);
  const { send } = this;
  this.send = (order) => {
    processes++;
    return send.call(this, order);
  };
  return outcome;
};

await startWorker({ workspaces: process.argv.slice(2) });
process.on('message', () => {
  process.send({ peakMegabytes: process.resourceUsage().maxRSS / 1024, processes });
});
process.on('disconnect', () => process.exit());
process.send('polling');
