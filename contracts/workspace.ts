import { z } from 'zod';
import { didYouMean, keyed, listOf } from './bad-input.js';
import { command, commandKeys, commandWith, duration, installer } from './command.js';
import { houseRules } from './house-rules.js';
import { checkOrder, REST } from './merge-order.js';
import { slug } from './template.js';

const name = z.string().regex(/^\w[\w.-]{0,99}$/, 'use letters, digits, "_", "." and "-"');
const globs = listOf(z.string().min(1));

/** In any letter case, since names become folders, and a Mac's file system ignores case. */
function uniqueNames(list: { name: string }[], context: z.RefinementCtx) {
  for (const [index, item] of list.entries()) {
    if (list.findIndex((other) => other.name.toLowerCase() === item.name.toLowerCase()) === index) continue;
    context.addIssue({ code: 'custom', path: [index, 'name'], message: `"${item.name}" is used twice. Rename one.` });
  }
}

const check = keyed({
  name,
  ...commandKeys,
  after: slug.optional().describe('A stage after which the check can already pass.'),
});

const generator = keyed({ ...commandKeys, run: commandKeys.run.optional(), inputs: globs, outputs: globs });
export type Generator = z.output<typeof generator>;

export const FORGE_KINDS = ['github', 'gitlab', 'gitea'] as const;

const forge = z.preprocess(
  (value) => (typeof value === 'string' ? { kind: value } : value),
  keyed({
    kind: z.enum(FORGE_KINDS),
    api: z
      .string()
      .regex(/^https?:\/\/[^\s@?#]+$/, "write the address of the forge's API, with no credentials in it")
      .optional(),
    project: z
      .string()
      .regex(/^[\w-][\w.-]*(\/(?!\.+(\/|$))[\w.-]+)+$/, 'write owner/name')
      .optional(),
  }),
);
export type ForgeKind = z.output<typeof forge>['kind'];

const need = z.preprocess(
  (value) => (typeof value === 'string' ? { repo: value } : value),
  keyed({
    repo: name,
    link: command.optional().describe("Points this repository's commands at the other's checkout. Never committed."),
    bump: installer.optional().describe('Raises the pin to $FIELDWORK_VERSION.'),
    tags: z
      .string()
      .min(1)
      .optional()
      .describe('The tags of releases, such as schemas-v*. By default 1.2.3 or v1.2.3.'),
  }),
);
export type Need = z.output<typeof need>;

/** The `deployed` that is no command: someone says so, with `fieldwork approve`. */
export const PERSON = 'person';

const deployed = command
  .optional()
  .describe(`Succeeds once $FIELDWORK_COMMIT is live, or is "${PERSON}". What is merged next waits for it.`);

const part = keyed({
  name: slug.refine((text) => text !== REST, `"${REST}" stands for the files of no part. Choose another name.`),
  paths: globs.optional().describe('Left out: the files that no other part has.'),
  checks: listOf(name).optional().describe('The checks that it must pass without the later parts. By default all.'),
  deployed,
});

export const SQL_DIALECTS = [
  'postgresql',
  'redshift',
  'snowflake',
  'bigquery',
  'spark',
  'databricks',
  'hive',
  'trino',
  'athena',
  'clickhouse',
  'duckdb',
  'tsql',
  'mysql',
  'sqlite',
] as const;

const dialect = z.enum(SQL_DIALECTS);
export type SqlDialect = z.output<typeof dialect>;

const repo = keyed({
  name,
  url: z.string().regex(/^[^-]/, 'write a path or a git URL'),
  base: z
    .string()
    .regex(/^[^-\s]\S*$/, 'is not the name of a branch')
    .optional(),
  setup: installer.optional(),
  generate: listOf(generator).default([]),
  dialect: dialect.optional().describe('The SQL that it is written in. Left out, its files tell.'),
  compile: keyed({ ...commandKeys, outputs: globs })
    .optional()
    .describe("Writes the SQL of its models to outputs. That takes the place of Fieldwork's own rendering."),
  format: command.optional(),
  checks: listOf(check).superRefine(uniqueNames).default([]),
  protect: globs.default([]),
  owners: z.record(slug, globs).default({}).describe("Globs of each specialist's files."),
  forge: forge.optional().describe('Where pull requests are opened. Its token comes from the worker.'),
  ci: listOf(z.string().min(1)).default([]).describe('CI jobs that count as checks. "*" stands for any text.'),
  needs: listOf(need).default([]).describe('Repositories whose released package this one pins.'),
  parts: listOf(part).superRefine(uniqueNames).default([]).describe('Each is its own pull request, in this order.'),
  deployed,
  readOnly: z.boolean().default(false).describe('Nothing is pushed: its change comes out as a patch and a note.'),
  entities: z
    .record(z.string(), listOf(z.string().min(1)))
    .default({})
    .describe('What it calls each entity.'),
  ...houseRules,
}).superRefine((repo, context) => {
  const refuse = (path: PropertyKey[], message: string) => context.addIssue({ code: 'custom', path, message });
  if (repo.readOnly && (repo.forge || repo.parts.length)) {
    refuse(['readOnly'], 'a patch is no pull request. Remove "forge" and "parts", or this key.');
  }
  if (repo.parts.filter(({ paths }) => !paths).length > 1) refuse(['parts'], 'give "paths" to all parts but one.');
  const checks = repo.checks.map((each) => each.name);
  for (const [index, each] of repo.parts.entries()) {
    const unknown = each.checks?.find((wanted) => !checks.includes(wanted));
    if (!unknown) continue;
    const advice = didYouMean(unknown, checks) || ' Add it to "checks".';
    refuse(['parts', index, 'checks'], `${repo.name} has no check "${unknown}".${advice}`);
  }
});
export type Repo = z.output<typeof repo>;

const isMoment = (text: string) => /^\d{4}-\d\d-\d\d([T ]|$)/.test(text) && !Number.isNaN(Date.parse(text));
const moment = z.string().refine(isMoment, 'write a date with the year first, such as 2027-01-04 or 2027-01-04T09:00Z');

/** A gate holds for a run when all of the conditions that it states do. */
export const gate = keyed({
  action: z.enum(['warn', 'approve', 'block']),
  reason: z.coerce.string().default('No reason was given.'),
  entity: listOf(z.string()).optional(),
  path: globs.optional(),
  template: listOf(slug).optional(),
  pii: z.boolean().optional(),
  credentials: z
    .literal(true)
    .optional()
    .describe('Code that a model wrote is about to run with "env" or "files", or to be pushed where CI may run it.'),
  from: moment.optional(),
  until: moment.optional(),
});
export type Gate = z.output<typeof gate>;

export const workspace = keyed({
  version: z.literal(1, 'this file is for a newer Fieldwork. Upgrade to open it.').default(1),
  name,
  repos: z.array(repo).min(1).superRefine(uniqueNames),
  order: listOf(z.string()).optional().describe('Repositories and parts, as repo/part, in the order of their merge.'),
  outside: listOf(
    keyed({
      name: z.string().min(1),
      reads: listOf(name).default([]).describe('The repositories whose data it reads.'),
      feeds: listOf(name).default([]).describe('The repositories that it sends data to.'),
    }),
  )
    .default([])
    .describe('Systems on the route whose code is not in the workspace.'),
  proof: command.optional(),
  store: z.string().regex(/^[^-]/, 'write a path or a git URL').optional().describe('A git remote that workers share.'),
  commands: z
    .record(
      slug,
      commandWith({
        description: z.string().optional().describe('Offers the command to specialists as a tool.'),
        every: duration.default(600),
        window: duration.default(3600),
      }),
    )
    .default({})
    .describe('Commands that templates name, such as parity and monitor.'),
  specialists: z
    .enum(['needed', 'all'])
    .optional()
    .describe('With all, the specialists of each stage read their own files, even where code has confirmed the draft.'),
  follow: duration.default(120).describe('How often open pull requests are looked at.'),
  gates: z.array(gate).default([]),
  incidents: command.optional().describe('Prints the gates that hold right now, as JSON.'),
  budget: keyed({
    turns: z.int().positive().default(40).describe('Model calls of one specialist on one assignment.'),
    time: duration.default(3600).describe('Time of one specialist on one assignment.'),
    tokens: z.int().positive().default(5_000_000).describe('Input and output tokens of a run.'),
    repairs: z.int().min(0).max(10).default(3).describe('Times that a failed check goes back.'),
  }).prefault({}),
})
  .superRefine(checkOrder)
  .superRefine(({ repos, outside }, context) => {
    const names = repos.map((each) => each.name);
    for (const [index, { reads, feeds }] of outside.entries()) {
      const unknown = [...reads, ...feeds].find((each) => !names.includes(each));
      const message = `there is no repository "${unknown}".${didYouMean(unknown ?? '', names) || ' Add it to "repos".'}`;
      if (unknown) context.addIssue({ code: 'custom', path: ['outside', index], message });
    }
  });
export type Workspace = z.output<typeof workspace>;
