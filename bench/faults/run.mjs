import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { startEndpoint } from '../../test/support/endpoint.js';
import { mockGitHub } from '../../test/support/forges/github.js';
import { TOKEN } from '../../test/support/forges/server.js';
import { leftIn, processesIn, publishedIn, resumesIn, workerStartsIn } from './observe.mjs';
import { layOut, REPOS, reply } from './pipeline.mjs';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const GIVE_UP_SECONDS = 540;

/** The worker lives in the host, and the server is the host's child. */
const IS_VICTIM = {
  command: (args) => args.includes(`${MAIN} run`),
  worker: (args) => args.includes('host/main.js'),
  server: (args) => args.includes('start-dev') && !args.startsWith('/bin/sh'),
};

/** Makes each of `planned` when its moment has come often enough, or else at the first one after with a live victim. */
function killerIn(folder, planned) {
  const pending = new Set(planned);
  const made = [];
  const reached = {};
  function strike(kill) {
    const victim = processesIn(folder).find(({ args }) => IS_VICTIM[kill.victim](args));
    if (!victim) return;
    try {
      process.kill(victim.pid, 'SIGKILL');
    } catch {
      // It was on its way out, after an earlier kill.
      return;
    }
    pending.delete(kill);
    made.push({ ...kill, at: Date.now() });
  }
  return {
    pending,
    made,
    reached,
    reach(moment) {
      reached[moment] = (reached[moment] ?? 0) + 1;
      for (const kill of pending) if (kill.moment === moment && reached[moment] > kill.passOver) strike(kill);
    },
    tick(seconds) {
      for (const kill of pending) if (seconds >= kill.afterSeconds) strike(kill);
    },
  };
}

/** Gives the same command again whenever it is killed, as a person or a CI job would. */
async function runToItsEnd(folder, env) {
  const args = [MAIN, 'run', join(folder, 'request.json'), '--yes', '--json'];
  for (;;) {
    const child = spawn(process.execPath, args, { cwd: folder, env, timeout: GIVE_UP_SECONDS * 1000 });
    const [stdout, stderr, [status, signal]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    if (signal !== 'SIGKILL') return { status, stderr, result: stdout ? JSON.parse(stdout) : undefined };
  }
}

async function startForge(killer) {
  const forge = await mockGitHub();
  // The pull request exists, and Fieldwork has not heard so.
  forge.once(/^POST .*\/pulls$/, (_, usual) => {
    const answer = usual();
    killer.reach('pull request');
    return answer;
  });
  return forge;
}

/** Carries one request through a new pipeline on the embedded host, makes the kills, and says what was seen. */
export async function disturbedRun(kills) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'fieldwork-faults-')));
  const killer = killerIn(folder, kills);
  const forges = {};
  for (const name of REPOS) forges[name] = await startForge(killer);
  const endpoint = await startEndpoint((request) => {
    killer.reach('model call');
    return reply(request);
  });
  layOut(folder, forges);
  const inherited = Object.entries(process.env).filter(([name]) => !/^(FIELDWORK|OPENAI|TEMPORAL)_/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    ...endpoint.env,
    PATH: `${join(folder, 'bin')}${delimiter}${process.env.PATH}`,
    GITHUB_TOKEN: TOKEN,
    // A confined check could not say that it has been reached.
    FIELDWORK_SANDBOX: 'off',
  };
  const stop = () => promisify(execFile)(process.execPath, [MAIN, 'stop'], { cwd: folder, env });

  const startedAt = Date.now();
  const secondsSoFar = () => (Date.now() - startedAt) / 1000;
  const watch = setInterval(() => {
    for (const name of readdirSync(join(folder, 'held'))) {
      killer.reach(name.split('.')[0]);
      rmSync(join(folder, 'held', name));
    }
    killer.tick(secondsSoFar());
  }, 50);
  try {
    const ended = await runToItsEnd(folder, env);
    const seconds = secondsSoFar();
    const missed = [...killer.pending];
    killer.pending.clear();
    const workerStarts = ended.result ? workerStartsIn(folder) : [];
    const resumes = ended.result ? await resumesIn(folder, workerStarts, killer.made) : [];
    await stop();
    for (let tries = 0; tries < 50 && processesIn(folder).length; tries++) await sleep(200);
    return {
      ...ended,
      seconds,
      kills: killer.made,
      missed,
      reached: killer.reached,
      workerStarts,
      resumes,
      calls: endpoint.requests,
      published: publishedIn(folder, forges),
      left: leftIn(folder),
    };
  } finally {
    await stop();
    clearInterval(watch);
    for (const server of [endpoint, ...Object.values(forges)]) server.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
