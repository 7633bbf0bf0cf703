import { snakeCase } from 'change-case';
import { BadInput } from '../../contracts/bad-input.js';
import { namesIn } from '../../contracts/request.js';
import { type Discovery, fileKey, type Role, type Site } from '../../contracts/site.js';
import { discover, fieldsOf } from '../discovery/index.js';
import { driftOf } from './drift.js';
import { type Run, treesOf } from './open-run.js';
import { filesOf } from './owners.js';
import { sendFinding } from './sites.js';

const HEADINGS: Record<Role, string> = {
  declares: 'Declared in',
  fills: 'Filled in',
  carries: 'Passed on in',
  reads: 'Read by logic in',
  describes: 'Described in',
  tests: 'Tested in',
};

function placesOf(sites: Site[]): string {
  const lines = new Map<string, number[]>();
  for (const site of sites) lines.set(fileKey(site), [...(lines.get(fileKey(site)) ?? []), site.line]);
  return [...lines].map(([file, numbers]) => `- ${file}:${numbers.join(',')}`).join('\n');
}

function byRole({ sites }: Discovery): string {
  const near = sites.filter(({ rank }) => rank !== 'elsewhere');
  return Object.entries(HEADINGS)
    .map(([role, heading]) => [heading, placesOf(near.filter((site) => (site.role ?? 'carries') === role))])
    .flatMap(([heading, places]) => (places ? `${heading}:\n${places}` : []))
    .join('\n\n');
}

/** The readers that are to move, and the columns that have no place in what they move to. */
async function readers(run: Run, found: Discovery): Promise<string> {
  const { request } = run.state;
  const trees = treesOf(run);
  const target = namesIn(request, 'to');
  const mapping = Object.entries((request.mapping ?? {}) as Record<string, string | null>);
  await discover(trees, { unit: 'entity', entity: target, follow: target, adds: [], reach: 'route', until: [] }).catch(
    (error) => {
      throw error instanceof BadInput ? new BadInput(error.message.replace(/^\w+:/, 'to:')) : error;
    },
  );
  // Old and new often differ only by a version or a layer, so a file of that very name is the best witness.
  async function columnsOf(entity: string[]) {
    const stages = (await fieldsOf(trees, entity)).filter(({ open }) => !open);
    const isNamed = (path: string) => entity.some((name) => path.split(/[/.]/).includes(name.split('.').at(-1) ?? ''));
    return (stages.find(({ path }) => isNamed(path)) ?? stages[0])?.names;
  }
  const [old, next] = await Promise.all([columnsOf(found.follow), columnsOf(target)]);
  const sites = found.sites.filter(({ rank }) => rank === 'edit');
  const files = await filesOf(run, sites);
  const isMapped = (column: string) => {
    const [, mapped] = mapping.find(([from]) => snakeCase(from) === snakeCase(column)) ?? [];
    const name = mapped === undefined ? column : mapped;
    // A mapping to an expression, rather than to a name, is the requester's own word.
    return name !== null && (/\W/.test(name) || next?.some((each) => snakeCase(each) === snakeCase(name)));
  };
  const unmapped = (old ?? [])
    .filter((column) => !isMapped(column))
    .map((column) => {
      const users = files.filter(({ text }) => text.split(/\W+/).includes(column)).map(fileKey);
      return `- ${column}: ${users.length ? `used by ${users.join(', ')}` : 'no reader names it'}`;
    });
  const verdict =
    old && next ? unmapped.join('\n') || 'Nothing.' : 'Not known: the columns of both could not be listed.';
  const renames =
    mapping.map(([from, to]) => `- ${from} → ${to ?? 'nothing'}`).join('\n') || 'Every column keeps its name.';
  const columns = [
    `- ${found.follow.join(', ')}: ${old?.join(', ') ?? 'unknown'}`,
    `- ${target.join(', ')}: ${next?.join(', ') ?? 'unknown'}`,
  ];
  return `Readers:\n${placesOf(sites)}\n\nColumns:\n${columns.join('\n')}\n\nMapping:\n${renames}\n\nWhat does not map:\n${verdict}`;
}

/** The part of a report that code can write, with or without a model. */
export async function writeReport(run: Run, found: Discovery): Promise<void> {
  const { report, search } = run.template;
  const { reports, request } = run.state;
  if (report === 'sites') reports.push({ title: `Where ${found.follow.join(', ')} stands`, text: byRole(found) });
  if (search?.reach === 'readers' && request.to) reports.push({ title: 'Readers', text: await readers(run, found) });
  if (report !== 'drift') return;
  const { findings, text } = await driftOf(run);
  reports.push({ title: 'Fields by stage', text });
  for (const finding of findings) await sendFinding(run, finding, 'compatibility');
}
