import { posix } from 'node:path';
import pluralize from 'pluralize';
import type { SiteResult } from '../../contracts/result.js';

/** What was changed or skipped can be taken in by folder. What is open is a person's work, so more of it is listed. */
const LISTED = { changed: 20, skipped: 10, open: 60 };
const FOLDERS = 20;

const listed = ({ repo, path, line, reason, owner }: SiteResult) =>
  `${repo}/${path}:${line}  ${reason}${owner ? ` [${owner}]` : ''}`;

function summariseByFolder(sites: SiteResult[]): string[] {
  const folders = new Map<string, SiteResult[]>();
  for (const site of sites) {
    const folder = posix.dirname(`${site.repo}/${site.path}`);
    folders.set(folder, [...(folders.get(folder) ?? []), site]);
  }
  const lines = [...folders]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([folder, inside]) => {
      const files = new Set(inside.map(({ path }) => path)).size;
      const count = `${pluralize('site', inside.length, true)} in ${pluralize('file', files, true)}`;
      return `${folder}/  ${count}, such as: ${inside[0]?.reason}`;
    });
  const more = lines.length > FOLDERS ? [`and ${pluralize('more folder', lines.length - FOLDERS, true)}`] : [];
  return [...lines.slice(0, FOLDERS), ...more, '(--json lists every site)'];
}

/** Candidates come grouped and best first already, and follow what is known to be left. */
export function formatSites(sites: SiteResult[], outcome: SiteResult['outcome']): string[] {
  const candidates = outcome === 'open' ? sites.filter(({ basis }) => basis === 'hint') : [];
  const known = sites.filter((site) => !candidates.includes(site));
  return [
    ...(known.length > LISTED[outcome] ? summariseByFolder(known) : known.map(listed)),
    ...(candidates.length ? ['Candidates, best first. Only names and paths point to them:'] : []),
    ...candidates.map((site) => listed({ ...site, owner: undefined })),
  ];
}
