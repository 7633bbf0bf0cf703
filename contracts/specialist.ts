import { z } from 'zod';
import { keyed, listOf } from './bad-input.js';
import { identifier } from './field.js';
import { role } from './site.js';
import { input, pattern } from './template.js';

/** How well a file matches: globs for its path, and expressions (multi-line, any case) for its text. */
const patterns = keyed({
  paths: listOf(z.string()).default([]),
  content: listOf(pattern).default([]),
});
export type Patterns = z.output<typeof patterns>;

/** The headings that every specialist's file has. */
export const PARTS = ['Knowledge', 'Inputs', 'Steps', 'Discovery patterns', 'Troubleshooting'] as const;

export const specialistFrontMatter = keyed({
  summary: z.string(),
  /** Globs of the knowledge that it may load, such as `storage/*`. A page loads when its patterns match a file. */
  knowledge: listOf(z.string()).default([]),
  /** Knowledge that it loads whatever its files are. */
  always: listOf(z.string()).default([]),
  /** Keys that a request must have before this specialist starts. */
  inputs: z.record(identifier, input).default({}),
  /** The files that it is best placed to own; `roles` are those of the sites in them. */
  patterns: patterns.extend({ roles: z.array(role).default([]) }).prefault({}),
  tools: z.array(z.enum(['shell', 'read', 'search', 'replace', 'create', 'delete', 'check', 'ask'])),
  /** Runs once for each data source, with that source's knowledge only. */
  perSource: z.boolean().default(false),
  /** Starts with this task, sites or none, when a requested field is personal data. */
  onPersonalData: z.string().optional(),
});

export const knowledgeFrontMatter = keyed({
  summary: z.string(),
  /** Other words for it in a request's `source`. */
  aliases: listOf(z.string()).default([]),
  patterns: patterns.prefault({}),
});

interface Page {
  /** The path within its folder, less `.md`: `schema`, `sources/kafka`. */
  name: string;
  body: string;
  /** A hash of the file. */
  version: string;
  /** Its file is the workspace's, not the package's. */
  isOwn?: boolean;
}

export type Specialist = Page & z.output<typeof specialistFrontMatter>;
export type Knowledge = Page & z.output<typeof knowledgeFrontMatter>;

export const canEdit = (specialist: Specialist) =>
  specialist.tools.some((tool) => tool === 'replace' || tool === 'create');

/** A workspace's own editor takes the files that it matches in any template, unless it needs inputs that only some have. */
export const joinsEveryChange = (specialist: Specialist) =>
  specialist.isOwn === true &&
  canEdit(specialist) &&
  Object.values(specialist.inputs).every(({ optional }) => optional);
