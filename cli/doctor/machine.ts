import { tmpdir } from 'node:os';
import which from 'which';
import { sandboxProblem } from '../../activities/checks/index.js';
import { git } from '../../activities/store/git.js';
import { trySigning } from '../../activities/store/sign.js';
import type { Committer } from '../../contracts/committer.js';
import type { ModelSettings, Settings } from '../../contracts/settings.js';
import { type Condition, fault, note, ok, PATIENCE_SECONDS } from './diagnosis.js';

/** The first with `merge-tree --write-tree`, which merges with no checkout. */
const OLDEST_GIT = '2.38';

export const INSTALL_GIT = `Install git ${OLDEST_GIT} or newer, and put it on PATH.`;

export async function checkGit(): Promise<Condition> {
  const version = /\d+(\.\d+)+/.exec(await git(tmpdir(), ['version']))?.[0] ?? '0';
  const isOld = version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0;
  return isOld ? fault(`Version ${version} is too old.`, INSTALL_GIT) : ok(`Version ${version}.`);
}

/** With no sandbox to end them, the processes that leave a command's group are found with `ps`. */
const warnWithoutPs = () =>
  which.sync('ps', { nothrow: true })
    ? ''
    : ' There is no `ps`, so a command that is ended may leave processes behind: install the package "procps".';

export async function checkSandbox(settings: Settings): Promise<Condition> {
  if (!settings.sandbox)
    return note('Commands run unconfined.', `Unset FIELDWORK_SANDBOX to confine them.${warnWithoutPs()}`);
  const problem = await sandboxProblem();
  if (!problem) return ok('Commands are confined.');
  return settings.model
    ? fault(problem, "A model's code is not run without it, unless you set FIELDWORK_SANDBOX=off.")
    : note(problem, `Until then, commands run unconfined, and a run with a model is refused.${warnWithoutPs()}`);
}

export async function checkSigning(committer: Committer): Promise<Condition> {
  await trySigning(committer);
  const { identity, key } = committer;
  if (identity) return ok(`Commits are by ${identity.name} <${identity.email}>, and are ${key ? '' : 'not '}signed.`);
  return note(
    'Commits are signed, but their address belongs to no account, so no forge calls them verified.',
    'Set FIELDWORK_COMMITTER.',
  );
}

/** One real call, with a tool, since an endpoint that cannot call tools is of no use to a specialist. */
export async function checkModel(model: ModelSettings | undefined): Promise<Condition> {
  if (!model) {
    return note(
      'There is none, so runs have only the draft.',
      'To use one, set FIELDWORK_MODEL, and OPENAI_API_KEY or ANTHROPIC_API_KEY.',
    );
  }
  const { complete } = await import('../../activities/model/call/complete.js');
  const parameters = { type: 'object', properties: {}, required: [], additionalProperties: false };
  const { reply, usage } = await complete({
    model: { ...model, timeoutSeconds: Math.min(model.timeoutSeconds, 2 * PATIENCE_SECONDS) },
    messages: [{ role: 'user', text: 'Call the tool "ready".' }],
    tools: [{ name: 'ready', description: 'Says that you are ready.', parameters }],
    cacheKey: 'doctor',
    signal: new AbortController().signal,
  });
  const answers = `${model.name} answers over the ${model.api} API${model.effort ? ` with the effort ${model.effort}` : ''}`;
  if (!reply.calls.length)
    return note(`${answers}, but did not call the tool that it was asked to.`, 'Use a model that supports tool calls.');
  return model.prices && !usage.pricedCalls
    ? note(`${answers}, and calls tools, but has no price.`, 'Add it to FIELDWORK_MODEL_PRICES.')
    : ok(`${answers}, and calls tools.`);
}
