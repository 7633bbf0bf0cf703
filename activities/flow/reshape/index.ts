/** Changes to a column that is there, and moves of readers, as edits on the source text. */
import type { FieldType } from '../../../contracts/field.js';
import type { Purpose } from '../../migrations/index.js';
import type { Task } from '../edit/task.js';
import { pushTo } from '../graph/catalog.js';
import type { Definition } from '../graph/extractor.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn } from '../graph/nodes.js';
import { normaliseName } from '../questions/counterparts.js';
import { carries, walkDown } from '../questions/walk.js';
import { planExpansion } from './expand.js';
import { findStarts, locateOwn } from './named.js';
import { planRemoval } from './remove.js';
import { planRename } from './rename.js';
import { leaveOpen, makeTask, type Reshaping } from './reshaping.js';
import { planWidening } from './widen.js';

export { planMove } from './move.js';
export { isWholeReader } from './unseen.js';
export type { Reshaping };

export type Reshape =
  { does: 'remove' } | { does: 'rename' | 'expand' | 'contract'; to: string } | { does: 'widen'; type: FieldType };

const MIGRATES: Record<Reshape['does'], Purpose['does']> = {
  remove: 'drop',
  contract: 'drop',
  rename: 'rename',
  expand: 'add',
  widen: 'retype',
};

/** Either the new name is all that is left, or the column is none of the workspace's to name. */
function explainNoStart(flow: Flow, entity: Column[], to: string): Task[] {
  const isThere = [...walkDown(flow, entity, carries).columns].some(
    ({ name }) => normaliseName(name) === normaliseName(to),
  );
  return entity.map((column) => {
    const spot = locateOwn(flow, column);
    const reason = `${formatColumn(column)} is outside the workspace, and no relation here passes it on by that name.`;
    return isThere ? makeTask(spot, `It is called ${to} already.`, { edits: [] }) : leaveOpen(spot, reason);
  });
}

function plan(flow: Flow, entity: Column[], reshape: Reshape): Reshaping {
  if (reshape.does === 'remove') return planRemoval(flow, entity);
  if (reshape.does === 'widen') return planWidening(flow, entity, reshape.type);
  const starts = findStarts(flow, entity, reshape.to);
  if (!starts.length) return { tasks: explainNoStart(flow, entity, reshape.to), expectation: {}, holdsBack: 'none' };
  return { rename: planRename, expand: planExpansion, contract: planRemoval }[reshape.does](flow, starts, reshape.to);
}

/** An applied migration is never edited: what its tables and views need goes into the next one. */
export function spareHistory({ tasks, ...rest }: Reshaping, purpose?: Purpose): Reshaping {
  const byDefinition = new Map<Definition, Task[]>();
  for (const task of tasks)
    if (task.definition?.isHistory && task.state === 'edit') pushTo(byDefinition, task.definition, task);
  const spare = (task: Task): Task => {
    const { list, change, definition, reason } = task;
    const refusal = 'It stands in a migration that may have been applied: redefine it in a new one.';
    if (list?.isHistory && change) {
      const added =
        change.does === 'copy' && list.add?.([{ name: change.to, nullable: true }], change.name, 'last', purpose);
      const made = change.does === 'copy' ? added : purpose && list.migrate?.([change], purpose);
      return { ...makeTask(task, reason, made || { refusal }), list };
    }
    const edits = definition && task.state === 'edit' && byDefinition.get(definition)?.flatMap((each) => each.edits);
    return edits ? makeTask(task, reason, (purpose && definition.redefine?.(edits, purpose)) || { refusal }) : task;
  };
  return { ...rest, tasks: tasks.map(spare) };
}

export function planReshape(flow: Flow, entity: Column[], reshape: Reshape): Reshaping {
  const names = reshape.does === 'expand' ? [reshape.to] : entity.slice(0, 1).map(({ name }) => name);
  return spareHistory(plan(flow, entity, reshape), { does: MIGRATES[reshape.does], names, like: entity[0]?.name });
}
