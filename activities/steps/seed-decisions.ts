import type { Decisions, FieldDecision } from '../../contracts/decisions.js';
import { type Field, type FieldType, itemType, type Scalar } from '../../contracts/field.js';
import type { Discovery } from '../../contracts/site.js';
import { readDeclaredType } from '../draft/index.js';
import type { SiteFile } from '../owners/choose.js';
import { describeHops, type Form, listForms } from '../search/hops.js';
import type { Run } from '../state/run.js';

type Sample = Field['sample'];

/** Values that stand out in a table, and differ from one field to the next. */
const SAMPLES: Record<Scalar, (name: string, index: number) => Sample> = {
  string: (name) => `sample-${name}`,
  bool: () => true,
  int32: (_, index) => 42 + index,
  int64: (_, index) => 4242 + index,
  double: (_, index) => 42.5 + index,
  decimal: (_, index) => 42.25 + index,
  timestamp: () => '2024-01-02T03:04:05Z',
  date: () => '2024-01-02',
  bytes: () => 'c2FtcGxl',
  json: (name) => ({ sample: name }),
};

function makeSample(type: FieldType, name: string, index: number): Sample {
  const item = itemType(type);
  return item ? [makeSample(item, name, index) ?? null] : SAMPLES[type as Scalar](name, index);
}

/** Seeds the decisions from the request and the precedent, for each repository that has a site to edit. */
export function seedDecisions(run: Run, found: Discovery, files: SiteFile[]): Decisions {
  const { search } = run.template;
  const [precedent] = search?.adds ? found.follow : [];
  const isField = search?.unit === 'field';
  const declared = found.sites.flatMap(({ repo, path, line, name, role, rank, inFlow, type }) => {
    if (inFlow) return (rank === 'edit' && type) || [];
    const file = files.find((each) => each.repo === repo && each.path === path);
    return (
      (isField &&
        file &&
        name &&
        rank === 'edit' &&
        role === 'declares' &&
        readDeclaredType(path, file.text, line, name)) ||
      []
    );
  });
  const edited = run.snapshot.workspace.repos.filter(({ name }) => files.some(({ repo }) => repo === name));
  const repos = (edited.length ? edited : run.snapshot.workspace.repos).map(({ name }) => name);
  const fields = repos.flatMap((repo) =>
    listForms(run, found, repo).map((forms, index, all): FieldDecision => {
      const { field, from } = forms.at(-1) as Form;
      const requested = run.request.fields?.[index]?.name ?? field.name;
      return {
        ...field,
        ...(from?.repo === repo && { at: from.hop.at, expression: from.hop.expression }),
        repo,
        requested,
        sample: field.sample ?? makeSample(field.type ?? declared[0] ?? 'string', requested, index),
        after: all[index - 1]?.at(-1)?.field.name ?? (isField ? precedent : undefined),
      };
    }),
  );
  const pins = (run.template.removes ? [] : edited).flatMap(({ name, needs }) =>
    needs
      .filter(({ repo }) => repos.includes(repo))
      .map(
        ({ repo }) =>
          `${name} pins the package of ${repo}. The pin is raised after the release, and the rollout says so.`,
      ),
  );
  const hops = repos.flatMap((repo) => listForms(run, found, repo).flatMap(describeHops));
  return {
    precedent: precedent ? { name: precedent, type: declared[0], reason: found.picked } : undefined,
    fields,
    notes: [
      ...hops.map((text) => ({ kind: 'addition' as const, by: 'the request', text })),
      ...pins.map((text) => ({ kind: 'addition' as const, by: 'the workspace', text })),
    ],
  };
}
