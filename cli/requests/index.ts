import { BadInput } from '../../contracts/bad-input.js';
import type { Request } from '../../contracts/request.js';
import type { Template } from '../../contracts/template.js';
import { readDocuments } from './documents.js';
import { type Ask, readSentence } from './sentence/index.js';
import { readSource } from './source.js';
import { readTable } from './table.js';

export { findTemplate } from './inputs/template-name.js';
export { readSentence };

export interface Requests {
  requests: Request[];
  /** The requests came as a list, so their results are one too. */
  batch: boolean;
  /** Where they came from, for messages. */
  source: string;
  /** What was passed over, for the user to be told. */
  notes?: string[];
}

/** Reads a JSON, YAML or CSV file, `-` or a sentence. With no `ask`, a sentence that needs a question is bad input. */
export async function readRequests(argument: string, templates: Template[], ask?: Ask): Promise<Requests> {
  const { name: source, text, format } = await readSource(argument);
  if (!text.trim()) throw new BadInput(`${source}: is empty. Write a request; "fieldwork templates" lists the kinds.`);
  if (format === 'sentence') return { requests: [await readSentence(text, templates, ask)], batch: false, source };
  if (format === 'yaml') return { ...readDocuments(text, source, templates), source };
  const { requests, notes } = readTable(text, source, templates);
  return { requests, batch: requests.length > 1, source, notes };
}
