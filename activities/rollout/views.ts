import type { Flow } from '../flow/graph/flow.js';
import { type Created, isMigrated, listCreated } from './definitions.js';
import type { RepoStep, StepsOf } from './step.js';

/** A longer statement is better read from its file than from a report. */
const LONGEST_COMMAND = 2000;

/** A view keeps the query and the columns that it was created with. */
export const viewSteps: StepsOf = (change) =>
  listCreated(change).flatMap((view) => {
    const { kind, name, path, code, was } = view;
    if (kind === 'table' || isMigrated(change, 'view', name)) return [];
    if (!was) return { kind: 'ddl', path, text: `Create the ${kind} ${name} from its definition.` } as const;
    if (was.code !== code) return recreating(view, 'its query changed');
    const isStale = listSelected(change.base, was) !== listSelected(change.change, view);
    return isStale ? recreating(view, 'its * was expanded when it was created') : [];
  });

/** What its query gives, which for a view that writes to a table need not be that table's columns. */
function listSelected(flow: Flow, { relation, definition }: Created): string | undefined {
  const { steps = [] } = flow.resolve(relation).find((owner) => owner.definition === definition) ?? {};
  const write = steps.findLast((step) => step.kind === 'write');
  return write?.from.columns.map(({ key }) => key).join();
}

function recreating({ kind, name, path, target, text, code }: Created, why: string): RepoStep {
  const step = { kind: 'ddl', path } as const;
  const isRunnable = code.length <= LONGEST_COMMAND && !/\{[{%]|\$\{|__unknown/.test(text);
  if (kind === 'view') {
    const replaces = /^create or (replace|alter)\b/i.test(code);
    return {
      ...step,
      text: `${replaces ? 'Replace' : 'Drop and recreate'} the view ${name} from its definition, since ${why}.`,
      command: replaces && isRunnable ? `${text};` : undefined,
    };
  }
  // Only ClickHouse has a view that writes `TO` a table.
  const head = /\bas\s+(?=select\b|with\b|\()/i.exec(text);
  if (!head || !/\sto\s/i.test(text.slice(0, head.index))) {
    return {
      ...step,
      text: `Drop and recreate the materialized view ${name}, since ${why}. Dropping it discards the rows that it stores.`,
      oldRows: 'They are computed again from what its sources still hold; in ClickHouse, only by an INSERT ... SELECT.',
    };
  }
  return {
    ...step,
    text: `Change the query of the materialized view ${name} with MODIFY QUERY, since ${why}. Dropping it would lose the rows inserted meanwhile.`,
    command: isRunnable ? `ALTER TABLE ${target} MODIFY QUERY ${text.slice(head.index + head[0].length)};` : undefined,
    oldRows: 'The view sees only new inserts, so rows already in its target table stay as they are.',
  };
}
