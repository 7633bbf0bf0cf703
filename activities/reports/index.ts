import { BadInput } from '../../contracts/bad-input.js';
import { listInputNames } from '../../contracts/request.js';
import { type Discovery, fileKey, type Role, type Site } from '../../contracts/site.js';
import { writeImpactReport } from '../columns/impact-report.js';
import { describeMove } from '../columns/readers.js';
import { locateAll } from '../columns/subject.js';
import { discover } from '../discovery/index.js';
import { sendFinding } from '../owners/send.js';
import { openFlowAt } from '../search/flow.js';
import { findRelations } from '../search/trace.js';
import { openTrees } from '../state/change.js';
import { addReport } from '../state/evidence.js';
import type { Run } from '../state/run.js';
import { reportBranch } from './branch/index.js';
import { findDrift } from './drift.js';

const HEADINGS: Record<Role, string> = {
  declares: 'Declared in',
  fills: 'Filled in',
  carries: 'Passed on in',
  reads: 'Read by logic in',
  describes: 'Described in',
  tests: 'Tested in',
};

function listPlaces(sites: Site[]): string {
  const lines = new Map<string, number[]>();
  for (const site of sites) lines.set(fileKey(site), [...(lines.get(fileKey(site)) ?? []), site.line]);
  return [...lines].map(([file, numbers]) => `- ${file}:${numbers.join(',')}`).join('\n');
}

/** The places that the impact's tree lacks: where the field is declared or made, and all that lies outside the flow. */
function byRole({ sites, impact = [] }: Discovery): string {
  const drawn = new Set(impact.map((each) => `${fileKey(each)}:${each.line}`));
  const near = sites.filter((site) => site.rank !== 'elsewhere' && !drawn.has(`${fileKey(site)}:${site.line}`));
  return Object.entries(HEADINGS)
    .map(([role, heading]) => [heading, listPlaces(near.filter((site) => (site.role ?? 'carries') === role))])
    .flatMap(([heading, places]) => (places ? `${heading}:\n${places}` : []))
    .join('\n\n');
}

/** The readers that are to move, and the columns that have no place in what they move to. */
async function readers(run: Run<'change' | 'evidence'>, found: Discovery): Promise<string> {
  const { request } = run;
  const { commits } = run.change;
  const target = listInputNames(request, 'to');
  const mapping = (request.mapping ?? {}) as Record<string, string | null>;
  const flow = await openFlowAt(run, commits, found.subject?.programs);
  const locate = async (names: string[]) =>
    locateAll(flow, await findRelations(run, flow, names), undefined, false).relations;
  const [from, to] = [await locate(found.follow), await locate(target)];
  // Discovery refuses a name that occurs nowhere.
  if (!to.length) {
    await discover(openTrees(run), {
      unit: 'entity',
      entity: target,
      follow: target,
      adds: [],
      reach: 'route',
      until: [],
    }).catch((error) => {
      throw error instanceof BadInput ? new BadInput(error.message.replace(/^\w+:/, 'to:')) : error;
    });
  }
  const { old, next, unmapped, cycles } = describeMove(flow, from, to, mapping);
  const list = (items: string[]) => items.map((item) => `- ${item}`).join('\n');
  const sections = {
    Readers: listPlaces(found.sites.filter(({ rank }) => rank === 'edit')),
    Columns: list([
      `${found.follow.join(', ')}: ${old?.join(', ') ?? 'unknown'}`,
      `${target.join(', ')}: ${next?.join(', ') ?? 'unknown'}`,
    ]),
    Mapping:
      list(Object.entries(mapping).map(([name, mapped]) => `${name} → ${mapped ?? 'nothing'}`)) ||
      'Every column keeps its name.',
    'What does not map': unmapped
      ? list(unmapped) || 'Nothing.'
      : 'Not known: the columns of both could not be listed.',
    [`Readers that must stay, since ${target.join(', ')} is made from them and a move would make a cycle`]:
      list(cycles),
  };
  return Object.entries(sections)
    .flatMap(([title, text]) => (text ? `${title}:\n${text}` : []))
    .join('\n\n');
}

/** The part of a report that code can write, with or without a model. */
export async function writeReport(run: Run<'sites' | 'change' | 'evidence'>, found: Discovery): Promise<void> {
  const { report, search } = run.template;
  const { request } = run;
  const subject = found.follow.join(', ');
  if (report === 'sites' && found.impact)
    addReport(run, `What depends on ${subject}`, writeImpactReport(found.roots ?? [], found.impact));
  if (report === 'sites' && (byRole(found) || !found.impact)) addReport(run, `Where ${subject} stands`, byRole(found));
  if (search?.reach === 'readers' && request.to) addReport(run, 'Readers', await readers(run, found));
  if (report === 'diff') await reportBranch(run);
  if (report !== 'drift') return;
  const { findings, text } = await findDrift(run);
  addReport(run, 'Fields by stage', text);
  for (const finding of findings) await sendFinding(run, finding, 'compatibility');
}
