/** A run's result as an agent reads it: bounded, with what matters most first, and with the next step. */

import { clip } from '../../activities/text/clip.js';
import { maskSecrets } from '../../activities/text/secrets.js';
import type { Result, SiteResult } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { formatCommand, type Options } from '../invocation/options.js';

/** Of one tool result. Clients cut off at about twice this. */
export const MOST_CHARACTERS = 40_000;
const MOST_ITEMS = 60;
const LONGEST_TEXT = 6000;

const OUTCOMES: SiteResult['outcome'][] = ['open', 'changed', 'skipped'];

export const askForApproval = (runId: string, options: Options) =>
  `Only a person may release this, and no tool does. Show them the reasons, and ask them to run \`${formatCommand(options, 'approve', runId)}\` or \`${formatCommand(options, 'reject', runId, '--reason', 'TEXT')}\`. Then call "status".`;

function suggestNext({ runId, status, waitingFor, repos, patches }: Result, options: Options): string {
  if (waitingFor?.kind === 'approval') return askForApproval(runId, options);
  if (waitingFor) return 'Call "answer" with a value for the id of each question. Ask the person what you cannot know.';
  if (status === 'running') return 'The run goes on by itself. Call "status" to wait for it.';
  if (status === 'planned') return 'Call "start" without dryRun to make the change.';
  const resume = `Tell the person why. Once the cause is mended, they can run \`${formatCommand(options, 'resume', runId)}\`.`;
  if (status === 'blocked' || status === 'cancelled' || status === 'failed') return resume;
  const left =
    status === 'needs-attention' ? 'The work is not whole: tell the person of the summary and the open sites. ' : '';
  return repos.length + patches.length
    ? `${left}Read "diff". Call "revise" for what the person wants otherwise. People merge the branches, as the rollout says.`
    : `${left}Nothing was changed.`;
}

/** Cuts every list and text, and says so in its place. A model reads it, and a reason may quote a line of code. */
const shorten = (items: number, characters: number) => (_key: string, value: unknown) => {
  if (typeof value === 'string') return clip(maskSecrets(value), characters);
  if (!Array.isArray(value)) return value ?? undefined;
  if (!value.length) return undefined;
  return value.length > items ? [...value.slice(0, items), `… and ${value.length - items} more`] : value;
};

/** `from` passes over the first sites and uses, which are the lists that grow with the repositories. */
export function describeResult(result: Result, options: Options, from = 0): string {
  const { runId, status, verified, summary, waitingFor, repos, patches, impact = [], decisions, review } = result;
  const sites = OUTCOMES.flatMap((outcome) => result.sites.filter((site) => site.outcome === outcome));
  const uses = impact.toSorted((a, b) => Number(b.breaks) - Number(a.breaks));
  const described = {
    waitingFor: waitingFor && { ...waitingFor, digest: waitingFor.kind === 'answers' ? waitingFor.digest : undefined },
    warnings: result.warnings,
    departures: decisions.notes.filter(({ kind }) => kind === 'departure').map(({ text }) => text),
    branches: repos,
    patches: patches.map(({ repo, note }) => ({ repo, note })),
    impact: uses
      .slice(from)
      .map(({ repo, path, line, ...use }) => ({ at: `${fileKey({ repo, path })}:${line}`, ...use })),
    sites: sites
      .slice(from)
      .map(({ outcome, reason, ...site }) => ({ at: `${fileKey(site)}:${site.line}`, outcome, reason })),
    evidence: result.evidence?.map(({ repo, outcome, text }) => `${outcome} in ${repo}: ${text}`),
    checks: result.checks.map(({ log: _, ...check }) => check),
    review: review.summary,
    reports: from ? [] : result.reports,
    outOfSight: result.outOfSight,
    rollout: result.rollout.map(({ text, command }) => ({ text, command })),
  };
  const head = {
    runId,
    status,
    verified,
    summary: clip(maskSecrets(summary), LONGEST_TEXT),
    next: suggestNext(result, options),
  };
  for (let [items, characters] = [MOST_ITEMS, LONGEST_TEXT]; ; ) {
    const body = JSON.parse(JSON.stringify(described, shorten(items, characters)));
    const hasMore = Math.max(sites.length, uses.length) > from + items;
    const more = hasMore ? `For further sites and uses, call "status" with from: ${from + items}.` : undefined;
    const text = JSON.stringify({ ...head, ...body, more });
    if (text.length <= MOST_CHARACTERS || items === 1) return text;
    [items, characters] = [Math.floor(items / 2), Math.floor(characters / 2)];
  }
}
