import { posix } from 'node:path';
import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import type { Field, Hop } from '../../contracts/field.js';
import { type Discovery, type FileRef, fileKey } from '../../contracts/site.js';
import type { PinnedRun } from '../state/pinned.js';
import { sameName } from '../syntax/spellings.js';

/** A requested field as it is between two hops. */
export interface Form {
  field: Omit<Field, 'hops'>;
  /** Where it takes this form; nothing for the one that it starts with. `file` is absent if the hop names a repository. */
  from?: { hop: Hop; repo: string; file?: FileRef };
}

/** `isPartial`: the search of programs is still to come, and may find the file of a hop. */
type Found = Pick<Discovery, 'route'> & { isPartial?: boolean };

const isNamed = (file: FileRef, at: string) =>
  [file.path, fileKey(file), file.path.split('/').at(-1)].includes(at) || sameName(posix.parse(file.path).name, at);

function locateHop(
  run: PinnedRun,
  { route, isPartial }: Found,
  hop: Hop,
  key: string,
  after?: string,
): NonNullable<Form['from']> {
  const repos = run.snapshot.workspace.repos.map(({ name }) => name);
  if (repos.includes(hop.at)) return { hop, repo: hop.at };
  const file = route.find((each) => isNamed(each, hop.at));
  if (file) return { hop, repo: file.repo, file };
  if (isPartial) return { hop, repo: after ?? (repos[0] as string) };
  const known = [...new Set([...repos, ...route.map(({ path }) => posix.parse(path).name)])];
  const advice = didYouMean(hop.at, known) || ` Use one of: ${known.slice(0, 12).join(', ')}.`;
  throw new BadInput(`${key}.at: "${hop.at}" is no repository, and no model or file on the route.${advice}`);
}

function allForms(run: PinnedRun, found: Found, { hops = [], ...field }: Field, index: number): Form[] {
  const forms: Form[] = [{ field }];
  for (const [number, hop] of hops.entries()) {
    const key = `fields[${index}].hops[${number}]`;
    const last = forms[number] as Form;
    const from = locateHop(run, found, hop, key, last.from?.repo);
    if (last.from && findPosition(run, from.repo) < findPosition(run, last.from.repo)) {
      throw new BadInput(
        `${key}: ${from.repo} lies before ${last.from.repo} in the workspace. List hops upstream first.`,
      );
    }
    const { name = last.field.name, type = last.field.type, description = last.field.description } = hop;
    // The old sample and default mean nothing once the value is computed anew.
    const kept = hop.expression || type !== last.field.type ? { sample: undefined, default: undefined } : {};
    const made = { ...last.field, ...kept, name, type, description, source: undefined, expression: undefined };
    forms.push({ field: { ...made, sample: hop.sample ?? made.sample }, from });
  }
  return forms;
}

const findPosition = ({ snapshot }: PinnedRun, repo: string) =>
  snapshot.workspace.repos.findIndex(({ name }) => name === repo);

/** For each requested field, the forms that it has in a repository: the one that arrives, then those made there. */
export function listForms(run: PinnedRun, found: Found, repo: string): Form[][] {
  return (run.request.fields ?? []).map((field, index) => {
    const forms = allForms(run, found, field, index);
    const offset = ({ from }: Form) => (from ? findPosition(run, from.repo) - findPosition(run, repo) : -1);
    return forms.slice(
      forms.findLastIndex((form) => offset(form) < 0),
      forms.findLastIndex((form) => offset(form) <= 0) + 1,
    );
  });
}

/** What happens at each hop, in words. */
export const describeHops = (forms: Form[]): string[] =>
  forms.slice(1).map(({ field, from }, index) => {
    const { at, type, expression } = from?.hop ?? {};
    const how = [type && `of type ${type}`, expression && `computed as: ${expression}`].filter(Boolean);
    return [`At ${at}, ${forms[index]?.field.name} arrives and goes on as ${field.name}`, ...how].join(', ');
  });
