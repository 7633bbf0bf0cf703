import { phrase } from '../../activities/text/phrase.js';
import { toFollowId } from '../../contracts/follow.js';
import { titleFiles, writeReply } from '../../contracts/report.js';
import type { Result, WaitingFor } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import type { Section } from './print.js';

const toLines = (text: string | undefined) => (text ? text.trimEnd().split(/\r?\n/) : []);

/** What an approver needs to decide on: the fields, the files, and the plan or the diff. */
export function buildPreviewSections({ plan, preview }: Extract<WaitingFor, { kind: 'approval' }>): Section[] {
  const planned = { title: 'The plan', lines: plan === preview?.diff ? [] : toLines(plan) };
  if (!preview) return [planned];
  const { fields, files, moreFiles, diff } = preview;
  const listed = files.map((file) => `${fileKey(file)}  ${file.note}`);
  return [
    { title: 'Fields', lines: fields },
    { title: titleFiles(preview), lines: moreFiles ? [...listed, `and ${moreFiles} more`] : listed },
    planned,
    { title: 'The diff', lines: toLines(diff) },
  ];
}

export function buildWaitSections(waitingFor: WaitingFor): Section[] {
  const heading = { title: `Waiting for ${waitingFor.kind}`, style: 'yellow' } as const;
  if (waitingFor.kind === 'approval')
    return [{ ...heading, lines: waitingFor.reasons }, ...buildPreviewSections(waitingFor)];
  const lines = waitingFor.questions.map(({ id, text, choices }) =>
    phrase(' ', `${id}: ${text}`, choices?.length ? `(${choices.join(', ')})` : ''),
  );
  return [{ ...heading, lines }];
}

/** The update that releases a run or, once that has ended, the workflow that follows its pull requests. */
export function formatUpdate({ runId, status, waitingFor }: Result): string[] {
  if (!waitingFor) return [];
  const names = waitingFor.kind === 'approval' ? '"approve" or "reject"' : '"answer"';
  return [
    `Send the update ${names} to ${status === 'waiting' ? runId : toFollowId(runId)}, with:`,
    writeReply(waitingFor),
  ];
}
