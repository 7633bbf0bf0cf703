/** A thread that ends its process once a case is over a cap. It counts CPU time, so a busy machine changes nothing. */
import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';

const { began, seconds, megabytes } = workerData;

function end(verdict) {
  writeSync(1, verdict);
  process.kill(process.pid, 'SIGKILL');
}

setInterval(() => {
  const { user, system } = process.cpuUsage();
  if (began[0] && user + system - began[0] > seconds * 1e6) end('hang');
  if (process.memoryUsage.rss() > megabytes * 2 ** 20) end('memory');
}, 50);
