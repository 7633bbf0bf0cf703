import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import type { Field, Hop } from '../../contracts/field.js';
import { type Discovery, type FileRef, fileKey } from '../../contracts/site.js';
import { isSql, modelNameOf } from '../syntax/models.js';
import { sameName } from '../syntax/spellings.js';
import type { Run } from './open-run.js';

/** A requested field as it is between two hops. */
export interface Form {
  field: Omit<Field, 'hops'>;
  /** Where it takes this form; nothing for the one that it starts with. `file` is absent if the hop names a repository. */
  from?: { hop: Hop; repo: string; file?: FileRef };
}

const isNamed = (file: FileRef, at: string) =>
  [file.path, fileKey(file), file.path.split('/').at(-1)].includes(at) || sameName(modelNameOf(file.path), at);

function placeOf(run: Run, { route }: Discovery, hop: Hop, key: string): NonNullable<Form['from']> {
  const repos = run.snapshot.workspace.repos.map(({ name }) => name);
  if (repos.includes(hop.at)) return { hop, repo: hop.at };
  const file = route.find((each) => isNamed(each, hop.at));
  if (file) return { hop, repo: file.repo, file };
  const known = [...new Set([...repos, ...route.map(({ path }) => modelNameOf(path))])];
  const advice = didYouMean(hop.at, known) || ` Use one of: ${known.slice(0, 12).join(', ')}.`;
  throw new BadInput(`${key}.at: "${hop.at}" is no repository, and no model or file on the route.${advice}`);
}

function allForms(run: Run, found: Discovery, { hops = [], ...field }: Field, index: number): Form[] {
  const forms: Form[] = [{ field }];
  for (const [number, hop] of hops.entries()) {
    const key = `fields[${index}].hops[${number}]`;
    const last = forms[number] as Form;
    const from = placeOf(run, found, hop, key);
    if (last.from && positionOf(run, from.repo) < positionOf(run, last.from.repo)) {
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

const positionOf = ({ snapshot }: Run, repo: string) => snapshot.workspace.repos.findIndex(({ name }) => name === repo);

/** For each requested field, the forms that it has in a repository: the one that arrives, then those made there. */
export function formsIn(run: Run, found: Discovery, repo: string): Form[][] {
  return (run.state.request.fields ?? []).map((field, index) => {
    const forms = allForms(run, found, field, index);
    const offset = ({ from }: Form) => (from ? positionOf(run, from.repo) - positionOf(run, repo) : -1);
    return forms.slice(
      forms.findLastIndex((form) => offset(form) < 0),
      forms.findLastIndex((form) => offset(form) <= 0) + 1,
    );
  });
}

/**
 * The form that a file has, of those in its repository. Only lineage tells what lies before a hop and what after, so
 * there is none for other code, for docs and tests, or for the hop's own file.
 */
export function formAt(forms: Form[], { route }: Discovery, file: FileRef): Form | undefined {
  if (forms.length === 1) return forms[0];
  const indexOf = (each: FileRef | undefined) =>
    each && isSql(each.path) ? route.findIndex((other) => fileKey(other) === fileKey(each)) : -1;
  const [own, hops] = [indexOf(file), forms.slice(1).map(({ from }) => indexOf(from?.file))];
  if (own < 0 || hops.some((hop) => hop < 0 || hop === own)) return undefined;
  return forms[hops.filter((hop) => hop < own).length];
}

/** What happens at each hop, in words. */
export const hopsOf = (forms: Form[]): string[] =>
  forms.slice(1).map(({ field, from }, index) => {
    const { at, type, expression } = from?.hop ?? {};
    const how = [type && `of type ${type}`, expression && `computed as: ${expression}`].filter(Boolean);
    return [`At ${at}, ${forms[index]?.field.name} arrives and goes on as ${field.name}`, ...how].join(', ');
  });
