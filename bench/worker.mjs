// Fieldwork's worker in a process of its own, which tells its parent what it has used whenever that asks.
import { startWorker } from '../dist/worker.js';

await startWorker({ workspaces: process.argv.slice(2) });
process.on('message', () => process.send({ peakMegabytes: process.resourceUsage().maxRSS / 1024 }));
process.on('disconnect', () => process.exit());
process.send('polling');
