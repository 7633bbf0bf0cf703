/** Compares the columns that a relation has with those that are declared or described for it. */
import type { FileRef, Finding, Role } from '../../contracts/site.js';
import type { Flow } from '../flow/graph/flow.js';
import { findColumn, isOpen, type Relation } from '../flow/graph/nodes.js';
import { sortUpstreamFirst } from '../flow/questions/walk.js';

/** One stage of an entity, with its fields. An `open` one has others too. */
export interface Stage extends FileRef {
  line: number;
  role: Role;
  names: string[];
  open: boolean;
}

export function compareLists(flow: Flow, relations: Relation[]): { stages: Stage[]; findings: Finding[] } {
  const stages: Stage[] = [];
  const findings: Finding[] = [];
  for (const relation of sortUpstreamFirst(flow, relations)) {
    const shape = flow.resolveShape(relation);
    const at = ({ place }: Pick<Relation, 'place'>) => ({
      repo: place.repo,
      path: place.path,
      line: flow.findLine(place),
    });
    const names = shape.columns.map(({ name }) => name).filter(Boolean);
    const isDeclared = relation.lists.some(({ role }) => role === 'declares');
    const isMade = !isDeclared && relation.definitions.some(({ query }) => query);
    if (isMade) stages.push({ ...at(relation), role: 'carries', names, open: isOpen(shape) });
    for (const list of relation.lists.filter(({ role, describesAll }) => role === 'declares' || describesAll)) {
      stages.push({
        ...at(list),
        role: list.role === 'declares' ? 'declares' : 'describes',
        names: list.columns.map(({ name }) => name),
        open: false,
      });
      if (list.role === 'declares' || (!isMade && !isDeclared)) continue;
      const source = `${isMade ? 'the SQL' : 'the definition'} of ${relation.name}`;
      const lacking = names.filter(
        (name) => !list.columns.some((each) => each.name.toLowerCase() === name.toLowerCase()),
      );
      for (const name of lacking)
        findings.push({ rule: 'drift', ...at(list), message: `Lacks ${name}, which ${source} gives.` });
      for (const column of list.columns.filter(({ name }) => !findColumn(shape, name))) {
        findings.push({ rule: 'drift', ...at(column), message: `Has ${column.name}, which ${source} does not give.` });
      }
    }
  }
  return { stages, findings };
}
