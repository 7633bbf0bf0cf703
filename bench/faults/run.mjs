import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEndpoint } from '../../test/support/endpoint.js';
import { mockGitHub } from '../../test/support/forges/github.js';
import { TOKEN } from '../../test/support/forges/server.js';
import { killProcess, leftIn, MAIN, processesIn, publishedIn } from './observe.mjs';
import { layOut, REPOS, reply } from './pipeline.mjs';

const GIVE_UP_SECONDS = 900;

/** Makes each of `planned` when its moment has come often enough, or else at the first one after with a live victim. */
function makeKiller(planned, kill) {
  const pending = new Set(planned);
  const made = [];
  const reached = {};
  /** One at a time, since a second would hit a process that is already dead. */
  function strike(isDue) {
    const done = [...pending].find((each) => isDue(each) && kill(each.victim));
    if (pending.delete(done)) made.push({ ...done, at: Date.now() });
  }
  return {
    pending,
    made,
    reached,
    reach(moment) {
      reached[moment] = (reached[moment] ?? 0) + 1;
      strike((each) => each.moment === moment && reached[moment] > each.passOver);
    },
    tick: (seconds) => strike((each) => seconds >= each.afterSeconds),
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

/** Carries one request through a new pipeline, makes the kills, and says what was seen. */
export async function disturbedRun(setup, kills) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'fieldwork-faults-')));
  const killer = makeKiller(kills, (victim) =>
    victim === 'command' ? killProcess(folder, (args) => args.includes(`${MAIN} run`)) : service.kill(victim),
  );
  const reach = (moment, machine) => {
    service.note?.(machine);
    killer.reach(moment);
  };
  const forges = {};
  for (const name of REPOS) forges[name] = await startForge(killer);
  const endpoints = [];
  async function startModel(machine) {
    const endpoint = await startEndpoint((request) => {
      reach('model call', machine);
      return reply(request);
    });
    endpoints.push(endpoint);
    return endpoint.env;
  }
  layOut(folder, forges, setup);
  const inherited = Object.entries(process.env).filter(([name]) => !/^(FIELDWORK|OPENAI|TEMPORAL)_/.test(name));
  const PATH = `${join(folder, 'bin')}${delimiter}${process.env.PATH}`;
  const service = await setup.start({
    folder,
    env: { ...Object.fromEntries(inherited), PATH, GITHUB_TOKEN: TOKEN },
    startModel,
  });

  const startedAt = Date.now();
  const secondsSoFar = () => (Date.now() - startedAt) / 1000;
  const watch = setInterval(() => {
    for (const { held, machine } of [{ held: join(folder, 'held') }, ...service.heldFolders()]) {
      for (const name of existsSync(held) ? readdirSync(held) : []) {
        const [moment, , from = machine] = name.split('.');
        reach(moment, from);
        rmSync(join(held, name), { force: true });
      }
    }
    killer.tick(secondsSoFar());
  }, 50);
  try {
    const ended = await runToItsEnd(folder, service.env);
    const seconds = secondsSoFar();
    killer.pending.clear();
    const resumes = ended.result ? await service.findResumes(killer.made) : [];
    await service.stop();
    for (let tries = 0; tries < 50 && processesIn(folder).length; tries++) await sleep(200);
    return {
      ...ended,
      seconds,
      kills: killer.made,
      reached: killer.reached,
      resumes,
      faults: service.faults ?? [],
      calls: endpoints.flatMap(({ requests }) => requests).sort((a, b) => a.at - b.at),
      published: publishedIn(folder, forges),
      left: leftIn(folder),
    };
  } finally {
    await service.stop();
    clearInterval(watch);
    for (const server of [...endpoints, ...Object.values(forges)]) server.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
