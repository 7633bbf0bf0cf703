import type { Repo } from '../../contracts/workspace.js';
import { hash } from '../store/hash.js';
import { cut, paragraphs } from '../text/markdown.js';
import { ForgeError, unlessRefused } from './driver/error.js';
import type { Comment, Driver, Forge, ListedComment, Proposal } from './driver/forge.js';
import { createHttp } from './driver/http.js';
import { runInTurn } from './driver/turns.js';
import { FORGES } from './forges/index.js';
import { signIn } from './sign-in.js';

/** All three forges take 255 characters. The rest is room for the prefix of a draft. */
const LONGEST_TITLE = 240;

/** The hidden first line of Fieldwork's comments. In a person's quotation of it, it is no longer first. */
const writeMarker = (key: string) => `<!-- fieldwork:${hash(key).slice(0, 16)} -->`;
const MARKER = /^<!-- fieldwork:\w{16} -->/;

/** The repository's forge, if the workspace names one. No call is made yet. */
export function connectForge(repo: Repo, env: Record<string, string | undefined>): Forge | undefined {
  if (!repo.forge) return undefined;
  const provider = FORGES[repo.forge.kind];
  const { api, project, account, credentials } = signIn(repo, provider, env);
  const driver = provider.connect(createHttp(provider, api, credentials, account), project);
  const runAlone = <Value>(subject: string, task: () => Promise<Value>) =>
    runInTurn(`${api} ${project} ${subject}`, 0, task);
  const mark = (key: string, markdown: string) => cut(`${writeMarker(key)}\n\n${markdown}`, provider.longestBody);
  return {
    limits: account.limits,
    async whoami() {
      const name = await driver.account();
      await driver.reach();
      return name;
    },
    ensurePullRequest(proposal) {
      const fitted = { ...proposal, title: cleanTitle(proposal.title), body: cut(proposal.body, provider.longestBody) };
      return runAlone(proposal.branch, () => ensurePullRequest(driver, fitted));
    },
    pullRequest: async (number) => driver.describe(await driver.get(number)),
    retarget: (number, base) => driver.retarget(number, base),
    async findPullRequest(branch) {
      const pull = await driver.find(branch);
      return pull ? driver.describe(pull) : undefined;
    },
    comments: (number) => readComments(driver, number),
    reply: (number, key, text) =>
      runAlone(`${number} ${key}`, async () => {
        if (!(await findOwnComment(driver, number, key))) await driver.comment(number, mark(key, paragraphs(text)));
      }),
    keepComment: (number, key, markdown) =>
      runAlone(`${number} ${key}`, async () => {
        const [earlier, body] = [await findOwnComment(driver, number, key), mark(key, markdown)];
        if (!earlier?.editableId) await driver.comment(number, body);
        else if (earlier.body.trim() !== body.trim()) await driver.editComment(number, earlier.editableId, body);
      }),
    statuses: (commit) => driver.statuses(commit),
  };
}

/** One line, less any prefix that a forge would take to mean a draft. */
function cleanTitle(title: string): string {
  const line = title.replace(/[\s\p{Cc}]+/gu, ' ').replace(/^ ?(?:(?:(?:draft|wip):|[[(](?:draft|wip)[\])]) ?)+/i, '');
  return [...line].slice(0, LONGEST_TITLE).join('').trim();
}

async function ensurePullRequest<Pull>(driver: Driver<Pull>, proposal: Proposal) {
  const pull = (await driver.find(proposal.branch)) ?? (await openOnce(driver, proposal));
  await driver.update(pull, proposal);
  if (proposal.reviewers.length) await unlessRefused(driver.askReviewers(pull, proposal.reviewers));
  return driver.describe(await driver.get(driver.describe(pull).number));
}

/** Another worker may have opened it since it was looked for. */
async function openOnce<Pull>(driver: Driver<Pull>, proposal: Proposal): Promise<Pull> {
  try {
    return await driver.open(proposal);
  } catch (error) {
    if (!(error instanceof ForgeError && /already exists/i.test(error.message))) throw error;
    const pull = await driver.find(proposal.branch);
    if (pull) return pull;
    // A forge's lists can lag behind its writes.
    throw new ForgeError(error.message, { final: false, status: error.status });
  }
}

/** Anyone can copy a marker, so its author counts too. */
async function findOwnComment(driver: Driver<unknown>, number: number, key: string) {
  const marked = (await driver.listComments(number)).filter(({ body }) => body.startsWith(writeMarker(key)));
  const account = marked.length ? await driver.account() : undefined;
  return marked.find(({ author }) => author === account);
}

async function readComments(driver: Driver<unknown>, number: number): Promise<Comment[]> {
  const byAge = (a: ListedComment, b: ListedComment) => Date.parse(a.at) - Date.parse(b.at);
  const listed = (await driver.listComments(number))
    .filter(({ body }) => body.trim() && !MARKER.test(body))
    .sort(byAge);
  const writers = new Set<string>();
  // A deleted account has no id.
  for (const id of new Set(listed.map(({ authorId }) => authorId))) {
    if (id && (await driver.canWrite(id))) writers.add(id);
  }
  return listed.map(({ authorId, at: _, editableId: __, ...comment }) => ({
    ...comment,
    canWrite: writers.has(authorId),
  }));
}
