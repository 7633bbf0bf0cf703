import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';
import { poll } from '../dist/activities/follow/poll.js';

// Through Vite, since the forge is the tests' own, in TypeScript.
const load = async (name) =>
  (await runnerImport(fileURLToPath(new URL(`../test/support/forges/${name}.ts`, import.meta.url)))).module;
const [{ followOn }, { mockGitHub }, { TOKEN }] = await Promise.all(['following', 'github', 'server'].map(load));

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const PULLS = 500;
const HOURS = 8;
const OUTAGE = { from: 5 * HOUR, to: 5 * HOUR + 20 * MINUTE };

const pick = (items) => items[Math.floor(Math.random() * items.length)];

/**
 * Follows pull requests through a working day on a clock of its own, with each pause as long as polling asks. They open
 * in the first hour, CI passes ten minutes later, and from then on one of them gets a comment every minute.
 */
export async function simulateDay({ workerCount, isApp }) {
  const mock = await mockGitHub({ isMetered: true, isChecked: false });
  const [start, realNow] = [Date.now(), Date.now];
  const startWorkers = () =>
    Array.from({ length: workerCount }, () => (isApp ? mock.tokens.registerApp() : { GITHUB_TOKEN: TOKEN }));
  let workers = startWorkers();
  let clock = 0;
  const events = [];
  const at = (time, act) => events.splice(events.findLastIndex((each) => each.time <= time) + 1, 0, { time, act });
  const [pulls, delays] = [[], []];

  async function look(pull) {
    if (clock >= OUTAGE.from && clock < OUTAGE.to) return at(OUTAGE.to, () => look(pull));
    const seconds = await pull.look(pick(workers)).then(
      ({ everySeconds }) => everySeconds,
      (error) => (error.retryAfterMs ? error.retryAfterMs / 1000 : Promise.reject(error)),
    );
    for (const written of pull.unseen.splice(0, pull.followed.comments.length - pull.seen))
      delays.push(clock - written);
    pull.seen = pull.followed.comments.length;
    mock.requests.length = 0;
    at(clock + seconds * 1000, () => look(pull));
  }

  function open() {
    const pull = { ...followOn(poll, mock, 'github', { ci: ['test'] }), unseen: [], seen: 0 };
    const job = { id: pull.number, name: 'test', conclusion: null, html_url: null };
    mock.state.checkRuns[pull.commit] = [job];
    at(clock + 10 * MINUTE, () => Object.assign(job, { conclusion: 'success' }));
    pulls.push(pull);
    return look(pull);
  }

  function comment() {
    const { number, unseen } = pick(pulls);
    mock.comment('ann', 'Looks fine.', number);
    unseen.push(clock);
  }

  for (let index = 0; index < PULLS; index++) at((index * HOUR) / PULLS, open);
  // The last hour has none, so that every comment can be seen.
  for (let time = HOUR; time < (HOURS - 1) * HOUR; time += MINUTE) at(time, comment);
  for (let time = HOUR; isApp && time < HOURS * HOUR; time += HOUR)
    at(time + 20 * MINUTE, () => (workers = startWorkers()));
  Date.now = () => start + Math.round(clock);
  try {
    for (let event = events.shift(); event.time < HOURS * HOUR; event = events.shift()) {
      clock = event.time;
      await event.act();
    }
  } finally {
    Date.now = realNow;
    mock.stop();
  }
  const minutes = delays.map((delay) => delay / MINUTE).sort((a, b) => a - b);
  return { ...mock.meter, minutes, missed: pulls.flatMap(({ unseen }) => unseen).length };
}
