/** Where a model, a seed or a snapshot that has no entry gets one. */
import { posix } from 'node:path';
import { mergeYaml, writeLines } from '../../../formats/merge-yaml.js';
import { get, getText, items, locateKey, type Value } from '../../../formats/yaml.js';
import { detectLineBreak, type Edit, makeInsertion, type Place } from '../../../source/place.js';
import type { ProjectView } from './project.js';

export interface NamedNode {
  id: string;
  kind: string;
  name: string;
  place: Place;
}

export interface Home {
  place: Place;
  add(entry: object): Edit[];
}

/**
 * In the file that has most of its folder's entries or, where each of those has a file of its own name, in one more
 * such file. Failing those, in the nearest file above it that lists its kind, or in a new one.
 */
export function findHome(project: ProjectView, files: Value[], nodes: NamedNode[], node: NamedNode): Home {
  const section = `${node.kind}s`;
  const folder = posix.dirname(node.place.path);
  const isBeside = (each: NamedNode) => each.kind === node.kind && posix.dirname(each.place.path) === folder;
  const siblings = new Set(nodes.filter(isBeside).map(({ name }) => name));
  const listings = files
    .map((top) => ({ top, names: items(get(top, section)).map((entry) => getText(entry, 'name') ?? '') }))
    .map((each) => ({ ...each, shared: each.names.filter((name) => siblings.has(name)).length }))
    .filter(
      ({ top, shared }) => shared || (get(top, section) && `${folder}/`.startsWith(`${posix.dirname(top.file.path)}/`)),
    )
    .sort((a, b) => b.shared - a.shared || b.top.file.path.split('/').length - a.top.file.path.split('/').length);
  const [best] = listings;
  const [only = ''] = best?.names.length === 1 ? best.names : [];
  const { dir, base } = posix.parse(best?.top.file.path ?? posix.join(folder, 'schema.yml'));
  const hasOwnFile = only && base.replace(/^_+|\.ya?ml$/g, '') === only;
  const path = hasOwnFile
    ? posix.join(
        best?.shared ? dir : folder,
        base.replace(only, () => node.name),
      )
    : posix.join(dir, base);
  const top = files.find(({ file }) => file.path === path);
  if (top)
    return { place: locateKey(get(top, section) ?? top), add: (entry) => mergeYaml(top, { [section]: [entry] }) };
  const style = (best?.top ?? files[0])?.file.text ?? '';
  const old = project.yaml.find((file) => file.path === path)?.text ?? '';
  const add = (entry: object) => {
    const lines = [...(old ? [''] : []), 'version: 2', '', ...writeLines(style, { [section]: [entry] }), ''];
    return [makeInsertion({ repo: project.repo, path }, old.length, lines.join(detectLineBreak(style)))];
  };
  return { place: node.place, add };
}
