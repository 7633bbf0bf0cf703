import { modelAt } from '../syntax/models.js';
import { changedDefinitions, type Definition, gainedBy, isMigrated, unchangedNear } from './definitions.js';
import { starredBy } from './stars.js';
import type { RepoStep, StepsOf } from './step.js';

/** A longer statement is better read from its file than from a report. */
const LONGEST_COMMAND = 2000;

/** A view keeps the query and the columns that it was created with. */
export const viewSteps: StepsOf = async (diff) => {
  const changed = changedDefinitions(diff);
  const grown = changed.filter((definition) =>
    definition.kind === 'table' ? gainedBy(definition).length : definition.was,
  );
  const stale = (await unchangedNear(diff, grown)).filter((view) => {
    const model = modelAt(view.source, view.start);
    return (
      model &&
      starredBy(model).some((table) => grown.some((one) => one.name === table.toLowerCase() && mayRead(view, one)))
    );
  });
  const isPending = ({ kind, name }: Definition) => kind !== 'table' && !isMigrated(diff, 'view', name);
  return [
    ...changed.filter(isPending).map((view) => (view.was ? recreating(view, 'its query changed') : creating(view))),
    ...stale.filter(isPending).map((view) => recreating(view, 'its * was expanded when it was created')),
  ];
};

/** Tables of one name may stand in several schemas. */
function mayRead({ text }: Definition, { name, target }: Definition): boolean {
  const schemasIn = (sql: string) =>
    Array.from(sql.toLowerCase().matchAll(/(\w+)["`]?\.["`]?(\w+)(?![\w"`]*\.)/g)).flatMap(([, schema, table]) =>
      table === name ? [schema] : [],
    );
  const [own] = schemasIn(target);
  const read = schemasIn(text.slice(text.search(/\bselect\b/i)));
  return !own || !read.length || read.includes(own);
}

function creating({ kind, name, source }: Definition): RepoStep {
  return { kind: 'ddl', path: source.path, text: `Create the ${kind} ${name} from its definition.` };
}

function recreating(view: Definition, why: string): RepoStep {
  const { kind, name, source, text } = view;
  const step = { kind: 'ddl', path: source.path } as const;
  const isRunnable = text.length <= LONGEST_COMMAND && !/\{[{%]|\$\{/.test(text);
  if (kind === 'view') {
    const replaces = /^create or (replace|alter)\b/i.test(text);
    return {
      ...step,
      text: `${replaces ? 'Replace' : 'Drop and recreate'} the view ${name} from its definition, since ${why}.`,
      command: replaces && isRunnable ? `${source.code.slice(view.start, view.end).trim()};` : undefined,
    };
  }
  const query = queryOfInsertTrigger(view);
  if (!query) {
    return {
      ...step,
      text: `Drop and recreate the materialized view ${name}, since ${why}. Dropping it discards the rows that it stores.`,
      oldRows: 'They are computed again from what its sources still hold; in ClickHouse, only by an INSERT ... SELECT.',
    };
  }
  return {
    ...step,
    text: `Change the query of the materialized view ${name} with MODIFY QUERY, since ${why}. Dropping it would lose the rows inserted meanwhile.`,
    command: isRunnable ? `ALTER TABLE ${view.target} MODIFY QUERY ${query};` : undefined,
    oldRows: 'The view sees only new inserts, so rows already in its target table stay as they are.',
  };
}

/** The query of a ClickHouse materialized view that writes `TO` a table. */
function queryOfInsertTrigger({ source, start, end }: Definition): string | undefined {
  const statement = source.scan.masked.slice(start, end);
  const head = /\bas\s+(?=select\b|with\b|\()/i.exec(statement);
  if (!head || !/\sto\s/i.test(statement.slice(0, head.index))) return undefined;
  return source.code.slice(start + head.index + head[0].length, end).trim();
}
