/** The map of a change: its repositories, and the way that the precedent takes through them. */

import { fileKey } from '../../contracts/site.js';
import { namedChecks } from '../commands/plan.js';
import { findGenerator } from '../owners/choose.js';
import type { Run } from '../state/run.js';
import { readDiscovery } from '../state/sites.js';
import { clip } from '../text/clip.js';
import { listed } from '../text/listing.js';

const MOST_STOPS = 25;

export async function describeRepositories(run: Run<'sites'>): Promise<string> {
  const { kinds } = await readDiscovery(run);
  const repos = run.snapshot.workspace.repos.map(({ name, checks }) => {
    const named = checks.map((check) => `${name}/${check.name}`).join(', ');
    return `${name}${kinds[name]?.length ? ` (${kinds[name].join(', ')})` : ''}: ${named ? `checks ${named}` : 'no checks'}`;
  });
  const shared = namedChecks(run).flatMap(({ repo, name }) => (repo ? [] : `the workspace: check ${name}`));
  const generated = run.sites.all.filter((site) => site.generated);
  const listGenerated = (isKnown: boolean, fate: string) => {
    const files = new Set(generated.filter((site) => Boolean(findGenerator(run, site)?.run) === isKnown).map(fileKey));
    return files.size ? [`${fate}: ${clip([...files].join(', '), 300)}`] : [];
  };
  // The scripts that checks run look like any other test. Other protected files are seldom near a change.
  const scripts = run.snapshot.workspace.repos.flatMap(({ name, protect }) =>
    protect.filter((path) => /^\w[\w/.-]*\.(py|sh|[mc]?[jt]s|rb)$/.test(path)).map((path) => `${name}/${path}`),
  );
  const fates = [
    ...(scripts.length ? [`Only a person may change: ${clip([...new Set(scripts)].join(', '), 300)}`] : []),
    ...listGenerated(true, 'The run generates these again'),
    ...listGenerated(false, 'The run tells a person to generate these again before the merge'),
  ];
  return listed([...repos, ...shared, ...fates], 30);
}

/** Each file on the route with what it does, and whether a parser has shown that or only names suggest it. */
export async function describeRoute(run: Run<'sites'>): Promise<string> {
  const { route, sites } = await readDiscovery(run);
  // Of a long route, the files that need work say the most.
  const due = new Set(sites.filter(({ rank }) => rank === 'edit').map(fileKey));
  const shown = route.length > MOST_STOPS ? route.filter((file) => due.has(fileKey(file))) : route;
  const stops = shown.map((file) => {
    const own = sites.filter((site) => fileKey(site) === fileKey(file));
    const facts = own.filter(({ basis }) => basis === 'fact');
    const roles = [...new Set((facts.length ? facts : own).flatMap(({ role }) => role ?? []))];
    const remarks = [...(own.length && !facts.length ? ['a candidate'] : []), ...roles];
    return `${fileKey(file)}${remarks.length ? ` (${remarks.join(', ')})` : ''}`;
  });
  const isBorn = sites.some(({ role, basis, rank }) => role === 'fills' && basis === 'fact' && rank === 'edit');
  const birth = isBorn ? '' : 'Code has not shown where the value is born.';
  return [listed(stops, MOST_STOPS), stops.length > 0 && birth].filter(Boolean).join('\n');
}
