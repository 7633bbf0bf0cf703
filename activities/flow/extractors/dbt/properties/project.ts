import { asFlag, asText, get, locate, type Value } from '../../../formats/yaml.js';
import type { Extracted } from '../../../graph/extractor.js';
import type { Dangling, TextFile } from '../../../source/place.js';
import type { DialectName } from '../../../sql/dialects.js';

/** What the rest of the dbt extractor knows of a project. */
export interface ProjectView {
  repo: string;
  id: string;
  dialect: DialectName;
  /** Those that the workspace, the profile's targets or the requirements name. Absent where `dialect` is a guess. */
  statedDialects?: DialectName[];
  projectFile: TextFile;
  yaml: TextFile[];
  docs: TextFile[];
  seeds: { id: string; file: TextFile }[];
  /** The `.csv` and `.sql` files under `fixtures/` in the project's test paths. */
  fixtures?: TextFile[];
  /** Finds a model, a seed or a snapshot. */
  findModel(name: string, version?: string): string | undefined;
  findSource(source: string, table: string): string | undefined;
  listVersions(name: string): { version: string; id: string }[];
  /** Whether its folders' settings or its own `config()` enforce a contract. */
  hasContract?(id: string): boolean;
}

/** A project, and what has been found in it so far. */
export interface Reading extends Extracted {
  project: ProjectView;
  /** How often each id has been given out. */
  ids: Map<string, number>;
}

/** An id that no other definition has, and that edits elsewhere do not change. */
export function claimId({ project, ids }: Reading, kind: string, name: string): string {
  const id = `${project.id}:${kind}:${name}`;
  const count = (ids.get(id) ?? 0) + 1;
  ids.set(id, count);
  return count > 1 ? `${id}:${count}` : id;
}

/** A setting, which dbt takes under `config:` or beside it. */
export const getSetting = (entry: Value | undefined, key: string) => get(entry, 'config', key) ?? get(entry, key);

export const isDisabled = (entry: Value | undefined) => asFlag(getSetting(entry, 'enabled')) === false;

export const hasJinja = (text: string) => /\{[{%]/.test(text);

export interface Call {
  name: string;
  strings: string[];
  version?: string;
}

/** Reads one call whose arguments are literals, such as `ref('orders', v=2)`, with or without its braces. */
export function parseCall(text: string): Call | undefined {
  const [, name, written] =
    /^(?:\{\{-?\s*)?(\w+)\s*\(([^()]*)\)(?:\.\w+\([^()]*\))*(?:\s*-?\}\})?$/.exec(text.trim()) ?? [];
  if (!name || written === undefined || /[~+]/.test(written)) return undefined;
  const call: Call = { name, strings: [] };
  for (const [, keyword, single, double, bare] of written.matchAll(
    /(?:\b(\w+)\s*=\s*)?(?:'([^']*)'|"([^"]*)"|([\w.]+))/g,
  )) {
    if (keyword === 'v' || keyword === 'version') call.version = single ?? double ?? bare;
    else if (bare === undefined) call.strings.push(single ?? double ?? '');
  }
  return call;
}

/** The relation that a `ref()` or a `source()` names. */
export function findCalled(project: ProjectView, call: Call | undefined): string | undefined {
  const [first, second] = call?.strings ?? [];
  if (!call || !first) return undefined;
  if (call.name === 'ref') return project.findModel(second ?? first, call.version);
  return call.name === 'source' && second ? project.findSource(first, second) : undefined;
}

function describeTarget({ name: kind, strings, version }: Call, isInTest: boolean): Dangling | undefined {
  if (kind !== 'ref' && kind !== 'source' && kind !== 'metric') return undefined;
  const name = kind === 'source' ? strings.join('.') : `${strings.at(-1)}${version ? `.v${version}` : ''}`;
  return { kind, name, isInTest };
}

/** The relation that a value refers to. One that is not found is among the unknowns. */
export function resolveReference(reading: Reading, value: Value | undefined, isInTest = false): string | undefined {
  const text = asText(value);
  if (!value || !text) return undefined;
  const call = parseCall(text);
  const id = findCalled(reading.project, call);
  if (id) return id;
  const cause = `${text.trim()} names nothing in the project`;
  reading.unknowns.push({ place: locate(value), cause, dangling: call && describeTarget(call, isInTest) });
  return undefined;
}
