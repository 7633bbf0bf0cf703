/** What the extractors of migrations share. */
import type { Written } from '../../migrations/index.js';
import type { Addition, NewColumn } from '../graph/extractor.js';

export const refuseToEdit = (why: string) => ({
  refusal: `This migration may have been applied, and ${why}: write a new one modelled on it.`,
});

export const refuseRequired = (columns: NewColumn[]) =>
  columns.some((column) => !column.nullable && column.default === undefined)
    ? refuseToEdit('rows that exist need a value for a NOT NULL column')
    : undefined;

export function toAddition(repo: string, ...parts: Written[]): Addition {
  const refused = parts.find((part) => 'refusal' in part);
  if (refused) return refuseToEdit(refused.refusal);
  return { edits: parts.flatMap((part) => ('edits' in part ? part.edits : [])).map((edit) => ({ repo, ...edit })) };
}
