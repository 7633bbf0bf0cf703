import { parse } from 'yaml';
import { z } from 'zod';
import { shellWord } from '../../syntax/shell.js';
import type { Source } from '../../syntax/sources.js';
import { isLive, joinNames, type Planner, type RepoStep } from '../plan/step.js';

const TYPE =
  /^(STRING|BYTES|INTEGER|INT64|FLOAT|FLOAT64|(BIG)?NUMERIC|BOOL(EAN)?|TIMESTAMP|DATE|TIME|DATETIME|GEOGRAPHY|JSON|RECORD|STRUCT|RANGE|INTERVAL)$/;

const field = z.object({
  name: z.string(),
  type: z.string().regex(TYPE),
  mode: z.string().nullish(),
  get fields() {
    return z.array(field).nullish();
  },
});
type Field = z.output<typeof field>;

const STEP = { kind: 'ddl', phase: 'prepare', database: 'BigQuery', needsFiles: true } as const;

const fields = z.array(field).min(1);
const schemaFile = z.union([fields, z.object({ fields }).transform((schema) => schema.fields)]);

const flatten = (list: Field[], prefix = ''): Field[] =>
  list.flatMap((one) => [{ ...one, name: prefix + one.name }, ...flatten(one.fields ?? [], `${prefix}${one.name}.`)]);

function parseFields(source: Source | undefined): Field[] | undefined {
  if (!source || !isLive(source) || !/\.(json|ya?ml)$/.test(source.path) || !/\btype"?: *"?[A-Z]{4}/.test(source.text))
    return undefined;
  try {
    return flatten(schemaFile.parse(parse(source.text, { logLevel: 'error' })));
  } catch {
    return undefined;
  }
}

/** A schema file describes a table; it does not change it. */
export const planBigQuerySchemas: Planner = ({ edits }) =>
  edits.flatMap(({ path, before, after }): RepoStep[] => {
    const [old, current] = [parseFields(before), parseFields(after)];
    if (!after || !current) return [];
    if (!old) return before ? [] : [{ ...STEP, path, text: 'Create the BigQuery table from this schema.' }];
    const [had, has] = [new Map(old.map((one) => [one.name, one.type])), new Set(current.map(({ name }) => name))];
    const added = current.filter(({ name }) => !had.has(name));
    // A new record stands for the fields in it.
    const outermost = added.filter(({ name }) => !added.some((outer) => name.startsWith(`${outer.name}.`)));
    const drops = old.filter(({ name }) => !has.has(name)).map(({ name }) => `drop ${name}`);
    const retypes = current
      .filter(({ name, type }) => had.has(name) && had.get(name) !== type)
      .map(({ name, type }) => `change ${name} to ${type}`);
    const explain = (tasks: string[]) =>
      `In the BigQuery table of ${path}, ${joinNames(tasks)}. A schema update cannot: use ALTER TABLE, or rewrite the table if the field is nested or the type is not a wider one.`;
    return [
      ...(retypes.length ? [{ ...STEP, path, text: explain(retypes), needsFiles: false }] : []),
      ...(drops.length ? [{ ...STEP, phase: 'clean up', path, text: explain(drops) } as const] : []),
      ...(outermost.length ? [planAddition(after, outermost, drops.length > 0)] : []),
    ];
  });

function planAddition({ path, text }: Source, added: Field[], dropsOthers: boolean): RepoStep {
  const names = (list: Field[]) => joinNames(list.map(({ name }) => name));
  const required = added.filter(({ mode }) => mode === 'REQUIRED');
  const refusal = required.length ? ` BigQuery refuses to add ${names(required)} as REQUIRED; make it NULLABLE.` : '';
  // `bq` reads only a JSON array, and refuses one that lacks a column of the table.
  const isReadable = !dropsOthers && path.endsWith('.json') && text.trimStart().startsWith('[');
  const values = added.map(({ name, mode }) => `${name} is ${mode === 'REPEATED' ? 'an empty array' : 'null'}`);
  return {
    ...STEP,
    path,
    text: `Update the BigQuery table from ${path}, to add ${names(added)} before any job writes it.${refusal}${isReadable ? ' Set TABLE to its dataset.table.' : ''}`,
    command: isReadable ? `bq update "$TABLE" ${shellWord(`./${path}`)}` : undefined,
    oldRows: `${values.join('; ')}, until their partitions are loaded again.`,
  };
}
