import { posix } from 'node:path';
import { z } from 'zod';
import { type FileRef, fileKey } from '../../contracts/site.js';
import { canEdit } from '../../contracts/specialist.js';
import { runShell, sandboxProblem } from '../checks/index.js';
import { buildCommandContext } from '../commands/context.js';
import { getSpecialist } from '../state/pinned.js';
import { decodeFile } from '../syntax/encoding.js';
import { clip } from '../text/clip.js';
import { cutMiddle } from '../text/listing.js';
import { writable } from './paths.js';
import { ToolError, type Turn, tool } from './tool.js';
import { commitEdits, refuseClash, refuseTooLarge, type Write } from './writing.js';

const SECONDS = 120;
const OUTPUT = 16_000;
/** More than this is a build's output or a mistake, and no change that a person could review. */
const MOST_FILES = 200;

/** The start and the end, since a listing tells most at the one and a failure at the other. */
function shorten(whole: string): string {
  const log = whole.split('\n').map(cutMiddle).join('\n');
  const cut = log.length - OUTPUT;
  return cut > 0
    ? `${log.slice(0, OUTPUT * 0.75)}\n[… ${cut} characters left out …]\n${log.slice(-OUTPUT * 0.25)}`
    : log;
}

/** Keeps the changes that an editing tool could have made, and says what became of each. */
async function keepChanges(turn: Turn, changes: Awaited<ReturnType<typeof runShell>>['changes']): Promise<string[]> {
  if (!changes.length) return [];
  if (!canEdit(getSpecialist(turn.run, turn.work.owner))) return ['What it wrote was dropped: you change nothing.'];
  const writes: Write[] = [];
  const refusals = changes.length > MOST_FILES ? [`It changed over ${MOST_FILES} files, so none was kept.`] : [];
  for (const { content, mode, ...place } of refusals.length ? [] : changes) {
    try {
      const file = await writable(turn, fileKey(place));
      if (content && !decodeFile(content)) throw new ToolError(`Refused: ${fileKey(file)} is not text.`);
      refuseTooLarge(content);
      await refuseClash(file);
      writes.push({ file, content, mode });
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      refusals.push(error.message);
    }
  }
  turn.hasFailedEdit ||= refusals.length > 0;
  const kept = writes.length ? [`Changed: ${clip(writes.map(({ file }) => fileKey(file)).join(', '), 2000)}`] : [];
  return [...kept, ...refusals.slice(0, 10), ...(await commitEdits(turn, writes))];
}

export const shell = tool(
  'shell',
  `Runs a bash command in a folder that has a checkout of each repository, with no network or older commits, for up to ${SECONDS} s and ${OUTPUT} characters. Only its changes to files are kept, under the same rules as other edits.`,
  z.object({ command: z.string().min(1).max(100_000) }),
  async (turn, { command }) => {
    const { run, work } = turn;
    if (!run.settings.sandbox || (await sandboxProblem()))
      throw new ToolError('This worker has no sandbox, so there is no shell. Use the other tools.');
    const { passed, log, changes } = await runShell(await buildCommandContext(run, work.commits), command, SECONDS);
    const isNamed = ({ path }: FileRef) => command.includes(posix.basename(path)) || log.includes(path);
    work.seen.push(...run.sites.all.filter((site) => work.sites.includes(site.id) && isNamed(site)).map(fileKey));
    const lines = [
      shorten(log).trimEnd(),
      passed ? '' : '[Its exit status was not 0.]',
      ...(await keepChanges(turn, changes)),
    ];
    return lines.filter(Boolean).join('\n') || 'It printed nothing.';
  },
);
