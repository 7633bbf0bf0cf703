import type { Decisions, FieldDecision } from '../../contracts/decisions.js';
import { type Field, type FieldType, itemType, type Scalar } from '../../contracts/field.js';
import type { Discovery } from '../../contracts/site.js';
import { typeAt } from '../draft/index.js';
import { type Form, formsIn, hopsOf } from '../search/hops.js';
import type { Run } from '../state/run.js';
import type { SiteFile } from '../owners/choose.js';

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

function sampleOf(type: FieldType, name: string, index: number): Sample {
  const item = itemType(type);
  return item ? [sampleOf(item, name, index) ?? null] : SAMPLES[type as Scalar](name, index);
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
    formsIn(run, found, repo).map((forms, index, all): FieldDecision => {
      const { field, from } = forms.at(-1) as Form;
      const requested = run.state.request.fields?.[index]?.name ?? field.name;
      return {
        ...field,
        ...(from?.repo === repo && { at: from.hop.at, expression: from.hop.expression }),
        repo,
        requested,
        sample: field.sample ?? sampleOf(field.type ?? declared[0] ?? 'string', requested, index),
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
  const hops = repos.flatMap((repo) => formsIn(run, found, repo).flatMap(hopsOf));
  return {
    precedent: precedent ? { name: precedent, type: declared[0], reason: found.picked } : undefined,
    fields,
    notes: [
      ...hops.map((text) => ({ kind: 'addition' as const, by: 'the request', text })),
      ...pins.map((text) => ({ kind: 'addition' as const, by: 'the workspace', text })),
    ],
  };
}

export const decisionsOf = ({ state }: Run): Decisions => state.decisions ?? { fields: [], notes: [] };

/** What a specialist wants changed in the decisions. */
type Amendment = Partial<Pick<FieldDecision, 'name' | 'declaredType' | 'nullable' | 'after'>> & {
  sample?: unknown;
  number?: number;
  field: string;
  /** Left out: every repository in which the specialist owns a file. */
  repo?: string;
  reason: string;
};

/** Where a field goes, its number and its sample are not part of what was asked for: whoever knows better may say. */
const FREE = ['after', 'sample', 'numbers'];

/**
 * The first specialist to edit a repository may amend its decisions. A later one may add what is not decided yet;
 * anything else that it wants is recorded as an objection.
 */
export function amend(run: Run, by: string, repos: string[], amendment: Amendment): void {
  const { field, repo: only, reason, number, ...wanted } = amendment;
  const decisions = decisionsOf(run);
  const all = decisions.fields.filter(({ requested }) => requested === field);
  if (number === undefined && !Object.keys(wanted).length)
    decisions.notes.push({ kind: 'assumption', by, text: reason });
  for (const decision of all.filter(({ repo }) => repos.includes(repo) && repo === (only ?? repo))) {
    const numbers = Object.fromEntries(Object.keys(decision.numbers ?? {}).map((path) => [path, number]));
    for (const [key, value] of Object.entries(number === undefined ? wanted : { ...wanted, numbers })) {
      const before = decision[key as keyof FieldDecision];
      if (JSON.stringify(before) === JSON.stringify(value)) continue;
      const isFixed = run.state.fixed.includes(decision.repo) && before !== undefined && !FREE.includes(key);
      // One sample goes in at the source and comes out at the far end, so it is the same in every repository.
      for (const each of isFixed ? [] : key === 'sample' ? all : [decision]) Object.assign(each, { [key]: value });
      const kind = isFixed ? 'objection' : FREE.includes(key) ? 'addition' : 'departure';
      const change = `${key} of ${decision.name} ${isFixed ? 'should be' : 'is'} ${JSON.stringify(value)}`;
      const lead = `In ${decision.repo}, `;
      const same = decisions.notes.find(
        (note) =>
          note.kind === kind && note.by === by && note.text.startsWith(lead) && note.text.endsWith(`: ${reason}`),
      );
      if (same) same.text = `${same.text.slice(0, -reason.length - 2)}; ${change}: ${reason}`;
      else decisions.notes.push({ kind, by, text: `${lead}${change}: ${reason}` });
    }
  }
}
