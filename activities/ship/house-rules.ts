import type { Placeholder } from '../../contracts/house-rules.js';
import { type PartRef, REST } from '../../contracts/merge-order.js';
import { listInputNames, writeRequestTitle } from '../../contracts/request.js';
import { getRepo, type PinnedRun } from '../state/pinned.js';
import { inert } from '../text/markdown.js';

/** As one segment of a branch's name or a path. */
export const asSegment = (text: string) => text.replace(/[^\w-]+/g, '-').replace(/^-+|-+$/g, '') || 'none';

export const chooseRule = <Rule>({ template }: PinnedRun, rule: Record<string, Rule> | undefined) =>
  rule?.[template.name] ?? rule?.default;

/** Fills a pattern in. `tame` makes the request's words fit for their place; a run's id and a ticket are plain already. */
export function fill(
  { ref, snapshot, request }: PinnedRun,
  pattern: string,
  tame: (text: string) => string,
  part = '',
): string {
  const { ticket = '' } = request;
  const values: Record<Placeholder, string> = {
    run: ref.id,
    title: tame(writeRequestTitle(snapshot.template, request)),
    ticket: tame === asSegment ? tame(ticket) : ticket,
    template: snapshot.template.name,
    entity: tame(listInputNames(request, 'entity').join(', ')),
    part: tame(part),
  };
  return pattern.replace(/\{(\w+)\}/g, (_, name: Placeholder) => values[name]).trim();
}

export function nameBranch(run: PinnedRun, { repo, part }: PartRef): string {
  const pattern = chooseRule(run, getRepo(run, repo).branch) ?? 'fieldwork/{run}';
  return fill(run, part && !pattern.includes('{part}') ? `${pattern}-{part}` : pattern, asSegment, part ?? REST);
}

export function writeTitle(run: PinnedRun, { repo, part }: PartRef): string {
  const pattern = chooseRule(run, getRepo(run, repo).title) ?? '{title}';
  return fill(run, part && !pattern.includes('{part}') ? `${pattern} ({part})` : pattern, inert, part);
}

export const listLabels = (run: PinnedRun, { repo, part }: PartRef) =>
  (chooseRule(run, getRepo(run, repo).labels) ?? []).map((label) => fill(run, label, inert, part)).filter(Boolean);
