import { NotCopied } from '../draft/task.js';
import type { MigrationEdit } from '../migrations/index.js';
import { findLanguage } from '../syntax/languages/index.js';
import type { Copy } from './copy.js';
import type { listParts, Part } from './parts.js';

/** What came of a part. With neither edits nor a refusal, it was there already. */
export type Drafted = Partial<Copy> & { refusal?: string };

/** Copies every part that lacks a counterpart, and takes back each copy that needs a name which nothing would declare. */
export async function draftParts(
  { parts, generated }: Awaited<ReturnType<typeof listParts>>,
  whyLocked: (part: Part, edits: MigrationEdit[]) => string | undefined,
): Promise<Map<Part, Drafted>> {
  const drafted = new Map<Part, Drafted>();
  for (const part of parts) {
    try {
      const copy = part.present ? { edits: [] } : await part.copy();
      const refusal = whyLocked(part, copy.edits);
      drafted.set(part, refusal ? { refusal } : copy);
    } catch (error) {
      if (!(error instanceof NotCopied)) throw error;
      drafted.set(part, { refusal: error.reason });
    }
  }
  for (let isSettled = false; !isSettled; ) {
    const failed = parts.filter((part) => drafted.get(part)?.refusal);
    const made = parts.filter((part) => !failed.includes(part));
    const lost = new Set(failed.flatMap(({ declares }) => declares));
    const isDefinition = ({ does, declares }: Part) =>
      does === 'declared' || (does === 'registered' && declares.length > 0);
    // What a generator writes follows the definitions. Its files may not be committed, so a schema's names count too.
    const follows = made.some(isDefinition) && !failed.some(isDefinition);
    const hasSchema = follows && made.some(({ path }) => findLanguage(path).isInterface);
    const known = new Set([...made.flatMap(({ declares }) => declares), ...(follows ? generated : [])]);
    const isMissing = (part: Part, key: string) =>
      (lost.has(key) && !part.declares.includes(key)) ||
      (!known.has(key) && !hasSchema && (generated.includes(key) || !part.declares.length));
    const broken = made.filter(
      (part) =>
        drafted.get(part)?.edits?.length &&
        (part.uses.some((key) => isMissing(part, key)) ||
          // An import is for the other copies in its file, or is what registers the name.
          (part.does === 'imported' &&
            failed.some(({ repo, path, does }) => repo === part.repo && path === part.path && does !== 'imported'))),
    );
    for (const part of broken) drafted.set(part, { refusal: 'it needs a declaration that is not there yet' });
    isSettled = !broken.length;
  }
  return drafted;
}
