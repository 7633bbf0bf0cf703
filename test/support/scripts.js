import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { call } from './endpoint.js';

const READERS = ['review', 'validation', 'assessment', 'planning'];

export const isReader = ({ specialist }) => READERS.includes(specialist);

/** Accounts for every site: those that `isChanged` as changed, the rest as skipped. */
export function finish({ sites }, isChanged = ({ line }) => line.includes('Draft: changed'), more = {}) {
  const group = (outcome, chosen) => ({ ids: chosen.map(({ id }) => id), outcome, reason: `It is ${outcome}.` });
  const accounts = [
    group('changed', sites.filter(isChanged)),
    group(
      'skipped',
      sites.filter((site) => !isChanged(site)),
    ),
  ];
  return call('finish', { summary: 'Done.', sites: accounts, ...more });
}

export const report = (summary = 'Nothing is amiss.', findings = []) => call('finish', { summary, findings });

/** A model that takes the draft as it is, and finds nothing wrong. */
export const agreeable = (request) => [
  isReader(request) ? report(`The ${request.specialist} report.`) : finish(request),
];

/** The files as `edits` leave the base, by `repo/path`. */
export function filesAfter(folder, edits) {
  const files = new Map();
  for (const { repo, path, find, replace, content } of edits) {
    const key = `${repo}/${path}`;
    const before = content ?? files.get(key) ?? readFileSync(join(folder, key), 'utf8');
    if (!content && !before.includes(find)) throw new Error(`${key} lacks ${find}`);
    files.set(key, content ?? before.replace(find, () => replace));
  }
  return files;
}

/**
 * A model that brings files to a wanted text through the real tools: it reads, edits and finishes. It does the files
 * that it has sites in, and those for which `claims(request, file)`.
 */
export function diligent(wanted, claims = () => false) {
  return (request) => {
    if (isReader(request)) return agreeable(request);
    const own = [...wanted.keys()].filter(
      (file) => request.sites.some((site) => site.file === file) || claims(request, file),
    );
    const isChanged = ({ file, line }) =>
      own.includes(file) ||
      line.includes('Draft: changed') ||
      (own.length > 0 && (!file || line.includes('a new file')));
    if (!own.length || request.turn > 1) return [finish(request, isChanged)];
    if (request.turn === 0) return own.map((path) => call('read', { path }));
    const edits = own.flatMap((path, index) => {
      const content = wanted.get(path);
      if (request.results[index].startsWith('Error')) return call('create', { path, content });
      const old = request.results[index].replace(/^\d+\|/gm, '');
      return old === content.trimEnd() ? [] : call('replace', { path, old, new: content.trimEnd() });
    });
    return [...edits, finish(request, isChanged)];
  };
}
