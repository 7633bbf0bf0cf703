/** `fieldwork learn`: finds the troubles that recur in past runs, and proposes a line of knowledge for each. */
import pLimit from 'p-limit';
import pluralize from 'pluralize';
import type { Fieldwork } from '../../client.js';
import { BadInput } from '../../contracts/bad-input.js';
import type { Result } from '../../contracts/result.js';
import { INTERRUPTED_EXIT } from '../invocation/exit-status.js';
import { formatCommand, type Options, openNamedWorkspace } from '../invocation/options.js';
import { withSession } from '../session/open.js';
import { printDiff } from '../terminal/diff.js';
import { print, printJson, say } from '../terminal/print.js';
import { ask, canAsk } from '../terminal/prompts.js';
import { accept, type Proposal, propose } from './proposals.js';

interface LearnOptions extends Options {
  accept?: string[];
}

const READ_AT_ONCE = 8;
const RUNS_SHOWN = 5;

/** The results of the runs that have ended, oldest first. */
async function fetchResults(fieldwork: Fieldwork, workspace: string | undefined): Promise<Result[]> {
  const runs = (await fieldwork.list({ workspace })).filter(({ endedAt, status }) => endedAt && status !== 'planned');
  const limit = pLimit(READ_AT_ONCE);
  return Promise.all(runs.toReversed().map(({ runId }) => limit(() => fieldwork.status(runId))));
}

function show({ id, kind, specialists, diff, evidence: { runs, count, excerpts } }: Proposal): void {
  const more = runs.length > RUNS_SHOWN ? ` and ${runs.length - RUNS_SHOWN} more` : '';
  print(`${id}  ${kind}, for ${specialists.join(', ')}`, 'bold');
  print(`  Seen ${pluralize('time', count, true)}, in ${runs.slice(0, RUNS_SHOWN).join(', ')}${more}`);
  for (const { runId, text } of excerpts) print(`  ${runId}: ${JSON.stringify(text)}`, 'dim');
  printDiff(diff);
}

async function apply(proposal: Proposal, folder: string): Promise<void> {
  say(`Accepted ${proposal.id}: wrote ${(await accept(proposal, folder)).join(', ')}.`, 'green');
}

/** All ids are looked up before any edit is made. */
async function acceptByIds(ids: string[], proposals: Proposal[], folder: string, options: Options): Promise<void> {
  const unknown = ids.find((id) => !proposals.some((proposal) => proposal.id === id));
  if (unknown !== undefined) {
    throw new BadInput(
      `--accept: there is no proposal "${unknown}", so nothing was changed. It is learnt already, or a later run has ` +
        `altered it. \`${formatCommand(options, 'learn')}\` shows the proposals as they now stand.`,
    );
  }
  const chosen = proposals.filter(({ id }) => ids.includes(id));
  for (const proposal of chosen) await apply(proposal, folder);
  if (options.json) printJson(chosen);
}

async function askOneByOne(proposals: Proposal[], folder: string): Promise<number> {
  for (const proposal of proposals) {
    show(proposal);
    // Skipping comes first, so a stray Enter accepts nothing.
    const answer = await ask({ id: proposal.id, text: 'Add this to the knowledge?', choices: ['skip', 'accept'] });
    if (answer === undefined) return INTERRUPTED_EXIT;
    if (answer === 'accept') await apply(proposal, folder);
  }
  return 0;
}

export default async function learn(options: LearnOptions): Promise<number> {
  const { workspace, folder } = await openNamedWorkspace(options);
  // A cluster serves many workspaces. The embedded host has the runs of one, whatever it was named at the time.
  const name = process.env.TEMPORAL_ADDRESS ? workspace.name : undefined;
  const results = await withSession(options, 'read', (session) => session.use((each) => fetchResults(each, name)));
  const proposals = await propose(results, folder);

  if (options.accept) await acceptByIds(options.accept, proposals, folder, options);
  else if (options.json) printJson(proposals);
  else if (!proposals.length) print(`There is nothing new to learn from ${pluralize('run', results.length, true)}.`);
  else if (canAsk(options)) return askOneByOne(proposals, folder);
  else {
    for (const proposal of proposals) show(proposal);
    say(`Nothing was changed.\n  ${formatCommand(options, 'learn', '--accept', 'ID...')}  # apply those that you name`);
  }
  return 0;
}
