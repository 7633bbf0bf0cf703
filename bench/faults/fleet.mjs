import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection } from '@temporalio/client';
import getPort from 'get-port';
import { findTemporalCli, installTemporalCli } from '../../dist/cli/host/temporal-cli.js';
import { MAIN, resumesAt } from './observe.mjs';

const MACHINES = ['left', 'right'];

/**
 * Starts a program again whenever it ends, as systemd or Kubernetes would. A worker that starts while the server is down
 * says so and exits. Any other end but a kill is a fault.
 */
function supervise(name, start, faults) {
  let child;
  let isStopped = false;
  let afterKill;
  let log = '';
  const ended = (async () => {
    while (!isStopped) {
      child = start();
      child.stderr.on('data', (chunk) => {
        log += chunk;
      });
      const [status, signal] = await once(child, 'close');
      const hadNoServer = log.slice(-600).includes('Temporal cannot be reached');
      if (signal !== 'SIGKILL' && !hadNoServer)
        faults.push(`The ${name} ended by itself with ${status ?? signal}: ${log.slice(-600)}`);
      afterKill?.();
      afterKill = undefined;
    }
  })();
  return {
    async untilLogged(words) {
      while (!log.includes(words)) await sleep(100);
    },
    kill(then) {
      if (child.killed) return false;
      afterKill = then;
      return child.kill('SIGKILL');
    },
    stop() {
      isStopped = true;
      child.kill('SIGKILL');
      return ended;
    },
  };
}

async function untilServing(address) {
  for (;;) {
    const connection = Connection.lazy({ address, interceptors: [] });
    const answer = await connection.workflowService.describeNamespace({ namespace: 'default' }).catch(() => {});
    await connection.close();
    if (answer) return;
    await sleep(200);
  }
}

/**
 * A Temporal server by itself, and two workers that share only that and a remote store. Checks run in the sandbox. A
 * `machine` is a worker with all that it had on disk.
 */
export const fleet = {
  victims: ['command', 'worker', 'server', 'machine'],
  moments: ['commit', 'model call', 'check', 'store', 'stored', 'push', 'pushed', 'pull request', 'any moment'],
  hasStore: true,
  // A confined command can write only to its own folders.
  holdCheck: () => 'mkdir -p ~/held && f=~/held/check.$$ && : >$f && while [ -e $f ]; do sleep 0.05; done',
  async start({ folder, env: usual, startModel }) {
    const faults = [];
    const port = await getPort({ host: '127.0.0.1' });
    const address = `127.0.0.1:${port}`;
    const program = findTemporalCli() ?? (await installTemporalCli());
    const flags = ['--ip', '127.0.0.1', '--port', `${port}`, '--headless', '--log-level', 'error'];
    const database = ['--db-filename', join(folder, 'temporal.db'), '--sqlite-pragma', 'journal_mode=WAL'];
    const stdio = ['ignore', 'ignore', 'pipe'];
    const startServer = () => spawn(program, ['server', 'start-dev', ...flags, ...database], { stdio });
    const server = supervise('server', startServer, faults);
    await untilServing(address);

    const env = { ...usual, TEMPORAL_ADDRESS: address };
    const home = (machine) => join(folder, machine, '.fieldwork');
    const workers = {};
    for (const machine of MACHINES) {
      const file = join(folder, machine, 'fieldwork.yaml');
      mkdirSync(join(folder, machine));
      copyFileSync(join(folder, 'fieldwork.yaml'), file);
      const own = { ...env, ...(await startModel(machine)), MACHINE: machine, FIELDWORK_LOG: 'info' };
      const args = [MAIN, 'worker', file, '--metrics', 'off', '--health', 'off'];
      workers[machine] = supervise('worker', () => spawn(process.execPath, args, { env: own, stdio }), faults);
    }

    await Promise.all(Object.values(workers).map((worker) => worker.untilLogged('"Serving"')));

    let active = MACHINES[0];
    return {
      env,
      faults,
      heldFolders: () =>
        MACHINES.flatMap((machine) => {
          const slots = join(home(machine), 'checkouts');
          const names = existsSync(slots) ? readdirSync(slots) : [];
          return names.map((slot) => ({ machine, held: join(slots, slot, 'home/held') }));
        }),
      /** A worker's kill falls on the one that reached the moment, or else on the last that reached any. */
      note(machine) {
        active = machine || active;
      },
      kill(victim) {
        if (victim === 'server') return server.kill();
        const disk = home(active);
        const wipe = () => rmSync(disk, { recursive: true, force: true, maxRetries: 20 });
        return workers[active].kill(victim === 'machine' ? wipe : undefined);
      },
      async findResumes(kills) {
        await untilServing(address);
        const losses = kills.filter(({ victim }) => victim !== 'command').map(({ at }) => at + 1);
        return (await resumesAt(address, losses, kills)).map(({ sinceKill }) => ({ sinceKill }));
      },
      stop: () => Promise.all([...Object.values(workers), server].map((each) => each.stop())),
    };
  },
};
