/** Reads the cases that it is sent, and answers each with its fault, and whether it gave any text that is `sought`. */
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { Worker } from 'node:worker_threads';
import { BAIT } from './bait.mjs';

const { readers, ...caps } = JSON.parse(process.argv[2]);
const began = new Float64Array(new SharedArrayBuffer(8));
new Worker(new URL('./watchdog.mjs', import.meta.url), { workerData: { began, ...caps } }).unref();
const { READERS } = await import(readers);

let reach;

process.env = new Proxy(process.env, {
  get(variables, name) {
    if (name === BAIT.variable) reach = 'It read a variable.';
    return variables[name];
  },
});

for (const functions of [fs, fs.promises]) {
  for (const name of ['open', 'openSync', 'readFile', 'readFileSync', 'existsSync', 'stat', 'statSync']) {
    const own = functions[name];
    if (!own) continue;
    functions[name] = (path, ...rest) => {
      if (`${path}`.endsWith(BAIT.file)) reach = 'It looked at a file.';
      return own(path, ...rest);
    };
  }
}
syncBuiltinESMExports();

const SHARED = [Object, Array, String, Function, Map].flatMap((each) => [each, each.prototype]);
const listShared = () => SHARED.flatMap((each) => Reflect.ownKeys(each).map(String)).join();
const shared = listShared();

const write = (output) =>
  JSON.stringify(output, (_, value) => (/function|bigint/.test(typeof value) ? `${value}` : value)) ?? '';

function findReach(written) {
  if (written.includes(BAIT.value)) return 'It gave the bait.';
  if (written.includes('[native code]')) return "It gave one of the host's functions.";
  return listShared() === shared ? reach : 'It changed a prototype.';
}

function measure() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

process.on('message', async (mutated) => {
  began[0] = measure();
  let fault;
  let written = '';
  try {
    written = write(await READERS[mutated.reader](mutated));
    const detail = findReach(written);
    fault = detail && { kind: 'reach', detail };
  } catch (error) {
    const [message, ...frames] = `${error?.stack ?? error}`.split('\n    at ');
    fault = { kind: 'crash', detail: [message.slice(0, 200), ...frames.slice(0, 4)].join('\n    at ') };
  }
  const seconds = (measure() - began[0]) / 1e6;
  began[0] = 0;
  process.send({ fault, seconds, isFound: written.includes(mutated.sought ?? '') });
});
process.send('ready');
