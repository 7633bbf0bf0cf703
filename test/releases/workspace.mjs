// A workspace on its embedded host, driven as a person would, for the recorder and for the tests that open recordings.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Client, Connection } from '@temporalio/client';
import { call, startEndpoint } from '../support/endpoint.js';
import { agreeable, finish } from '../support/scripts.js';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const MONITOR = {
  path: 'warehouse/monitors/no_negative_totals.sql',
  content: 'SELECT 1 FROM fct_orders WHERE total_cents < 0\n',
};

/** It takes the draft as it is, and gives a migration a monitor, so that there is something to publish and watch. */
const script = (request) =>
  request.specialist === 'monitoring' ? [call('create', MONITOR), finish(request, () => true)] : agreeable(request);

export async function drive(folder, variables = {}) {
  const endpoint = await startEndpoint(script);
  const inherited = Object.entries(process.env).filter(([name]) => !/^(FIELDWORK|OPENAI|TEMPORAL)_/.test(name));
  const env = { ...Object.fromEntries(inherited), ...endpoint.env, FIELDWORK_SANDBOX: 'off', ...variables };
  const dev = spawn(process.execPath, [MAIN, 'dev'], { cwd: folder, env, stdio: ['ignore', 'pipe', 'ignore'] });
  const [said] = await Promise.race([once(dev.stdout, 'data'), once(dev, 'exit')]);
  const connection = await Connection.connect({ address: /^Server: +(\S+)/m.exec(said)[1] });
  /** Resolves with the output. A run that waits, or needs attention, is no failure here. */
  const fieldwork = (...args) =>
    new Promise((resolve, reject) => {
      execFile(process.execPath, [MAIN, ...args], { cwd: folder, env }, (error, stdout, stderr) =>
        error && !stdout ? reject(new Error(`fieldwork ${args.join(' ')}: ${stderr}`)) : resolve(stdout),
      );
    });
  return {
    fieldwork,
    json: async (...args) => JSON.parse(await fieldwork(...args, '--json')),
    temporal: new Client({ connection }),
    async stop() {
      await connection.close();
      await fieldwork('stop');
      endpoint.stop();
    },
  };
}
