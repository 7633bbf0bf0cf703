/** A seed's new columns that dbt will give the wrong type, since nothing declares one. */
import { inferSeedType } from '../../flow/extractors/dbt/properties/seed-types.js';
import { sameName } from '../../syntax/spellings.js';
import type { Change, RepoStep } from '../plan/step.js';
import type { Altered } from './dbt-changes.js';

export function planSeedTypes({ name: seed, relation, gained, place }: Altered, change: Change): RepoStep[] {
  const { decisions, renamed } = change;
  const header = relation.lists.find(({ listValues }) => listValues);
  const infer = (wanted = '') => {
    const column = header?.columns.find(({ name }) => sameName(name, wanted));
    return column && inferSeedType(header?.listValues?.(column.name) ?? []);
  };
  const typed = relation.lists.flatMap(({ label, columns }) => (label === 'column_types' ? columns : []));
  return gained.flatMap((column): RepoStep | [] => {
    // A renamed column has the cells, and so the type, that it had.
    if (typed.some(({ name }) => name === column) || (renamed && sameName(renamed.to, column))) return [];
    const field = decisions.fields.find(({ name }) => sameName(name, column));
    const wanted = field && (field.type ?? decisions.precedent?.type ?? infer(decisions.precedent?.name));
    const taken = infer(column);
    const fits = taken
      ? !wanted || taken === wanted || taken === 'string' || (taken === 'double' && wanted === 'decimal')
      : wanted === 'int32';
    if (fits) return [];
    const fault = taken
      ? `By its values, dbt will take ${column} in the seed ${seed} for ${taken}, not ${wanted}.`
      : `${column} is empty in the seed ${seed}, so dbt will take it for integers.`;
    const risk =
      'A value of another type then fails to load, and snapshots and incremental models keep the wrong type.';
    const remedy = `Before the merge, ${taken ? '' : 'fill in its values or '}give it your warehouse's ${wanted ? `${wanted} ` : ''}type in the seed's column_types.`;
    return { kind: 'ddl', phase: 'first', path: place.path, text: `${fault} ${risk} ${remedy}`, warns: true };
  });
}
