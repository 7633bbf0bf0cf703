import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findHost } from '../../dist/cli/host/link.js';
import { killProcess, MAIN, resumesAt, workerStartsIn } from './observe.mjs';
import { holdIn } from './pipeline.mjs';

/** The worker lives in the host, and the server is the host's child. */
const IS_VICTIM = {
  worker: (args) => args.includes('host/main.js'),
  server: (args) => args.includes('start-dev') && !args.startsWith('/bin/sh'),
};

/** One machine with the embedded host, which the waiting command starts again. Checks run unconfined. */
export const embedded = {
  victims: ['command', 'worker', 'server'],
  moments: ['commit', 'model call', 'check', 'push', 'pushed', 'pull request', 'any moment'],
  holdCheck: (folder) => `${holdIn(folder)} check`,
  async start({ folder, env: usual, startModel }) {
    const env = { ...usual, ...(await startModel()), FIELDWORK_SANDBOX: 'off' };
    return {
      env,
      heldFolders: () => [],
      kill: (victim) => killProcess(folder, IS_VICTIM[victim]),
      async findResumes(kills) {
        const log = readFileSync(join(folder, '.fieldwork/hosts/fieldwork.yaml/worker.log'), 'utf8');
        const link = await findHost(join(folder, 'fieldwork.yaml'));
        // The last kill may have come so late that no command needed another host.
        if (!link) return [];
        return resumesAt((await link.hear('ready')).address, workerStartsIn(log), kills).finally(() => link.release());
      },
      stop: () => promisify(execFile)(process.execPath, [MAIN, 'stop'], { cwd: folder, env }),
    };
  },
};
