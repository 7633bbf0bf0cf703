import { z } from 'zod';
import { keyed, listOf } from './bad-input.js';
import { identifier } from './field.js';
import { role } from './site.js';

export const slug = z.string().regex(/^[a-z0-9][a-z0-9-]*$/, 'use lower-case letters, digits and "-"');

export const pattern = z.string().superRefine((source, context) => {
  try {
    new RegExp(source);
  } catch (error) {
    context.addIssue((error as Error).message);
  }
});

const INPUT_KINDS = [
  'entity',
  'name',
  'names',
  'identifier',
  'fields',
  'computed-fields',
  'type',
  'mapping',
  'branch',
  'ticket',
  'choice',
  'text',
] as const;

/** One key of a request. */
export const input = keyed({
  kind: z.enum(INPUT_KINDS).default('text'),
  /** What a person is asked when the request lacks it. */
  ask: z.string(),
  optional: z.boolean().default(false),
  choices: z.array(z.string()).optional(),
  default: z.string().optional(),
});
export type Input = z.output<typeof input>;

/** Every request may carry a ticket. */
const TICKET: Input = { kind: 'ticket', ask: 'Which ticket is this for?', optional: true };

const stage = keyed({
  name: slug,
  specialists: listOf(slug),
  /** Work that no site stands for, by specialist. It starts a specialist that has no site. */
  tasks: z.record(slug, z.string()).default({}),
  /** The change is whole without its tasks, so with no model they are skipped and not left open. */
  optional: z.boolean().default(false),
  /** Runs the checks that are marked for the stages before this one. */
  checks: z.boolean().default(false),
  /** A workspace command that must pass at the end of this stage. */
  command: slug.optional(),
  /** What a person must approve before the next stage starts. */
  approval: z.string().optional(),
  /** A workspace command that runs on timers, for its window, once the branches are published. */
  watch: slug.optional(),
});

/** What discovery looks for. `follow` and `adds` name inputs. */
const search = keyed({
  unit: z.enum(['field', 'event', 'value', 'entity']).default('field'),
  follow: identifier.optional(),
  adds: identifier.optional(),
  reach: z.enum(['route', 'downstream', 'readers']).default('route'),
  /** The names in `adds` must stand on the entity already, and are only carried further. */
  existing: z.boolean().default(false),
  /** The roles of the sites to edit; the others are only to consider. Left out: all. */
  edit: z.array(role).optional(),
});

/** What must hold once a template's change is made. Each has its code in `activities/goals`. */
export const goalName = z.enum([
  'added',
  'onboarded',
  'gone',
  'renamed',
  'doubled',
  'moved',
  'typed',
  'deprecated',
  'classified',
  'described',
  'tested',
  'monitored',
  'backfilled',
  'marked',
  'covered',
  'agreed',
  'merged',
]);
export type GoalName = z.output<typeof goalName>;

const alreadyThere = keyed({
  /** The summary of a run that finds nothing to do. */
  meaning: z.string(),
  /** The older place for `mustHold`. */
  rule: goalName.optional(),
  /** What `marked` looks for in what is said of a column, and `covered` in the names of folders. */
  pattern: pattern.optional(),
  /** For `marked`: the only keys of a column's YAML or JSON entry under which a match counts. */
  keys: z.array(z.string()).optional(),
});

const behaviour = {
  /** Names the run and its commits. `{entity}` stands for the input of that name. */
  title: z.string(),
  /** What the specialists are to bring about, in plain words. */
  goal: z.string(),
  search,
  /** It is asked of the base, where it ends the run as `exists`, and of the change. It also chooses the draft. */
  mustHold: goalName,
  alreadyThere,
  /** Refuses the change while the search finds sites in these roles. */
  refuseWhile: z.array(role),
  /** Whether code makes the edits that it can, before any specialist. */
  draft: z.boolean(),
  /** Whether the change adds a value that the workspace's proof can follow. */
  proof: z.boolean(),
  /** The change takes something away, so readers are merged first: in reverse order, and with no wait for a release. */
  removes: z.boolean(),
};

export const template = keyed({
  name: slug,
  summary: z.string(),
  /** Words and phrases that send a sentence here. */
  keywords: z.array(z.string()).default([]),
  inputs: z.record(identifier, input).overwrite((inputs) => ({ ...inputs, ticket: inputs.ticket ?? TICKET })),
  ...behaviour,
  title: behaviour.title.optional(),
  search: search.optional(),
  mustHold: goalName.optional(),
  refuseWhile: behaviour.refuseWhile.default([]),
  draft: behaviour.draft.default(false),
  proof: behaviour.proof.default(false),
  /** Other behaviour for requests whose inputs equal those in `when`. */
  variants: z
    .array(
      keyed(behaviour)
        .partial()
        .extend({ when: z.record(identifier, z.string()) }),
    )
    .default([]),
  /** Pages on this kind of change, which all its specialists load whatever their files are. */
  knowledge: listOf(z.string()).default([]),
  stages: z.array(stage).min(1),
  /** The specialist that owns a file which no other matches, and all files of a small change. */
  owner: slug,
  removes: behaviour.removes.default(false),
  /** Values may grow, so what takes them is merged before what sends them, though after the packages that it pins. */
  widens: z.boolean().default(false),
  /** A report changes nothing. It says what code adds to its specialists' findings. */
  report: z.enum(['sites', 'drift', 'diff', 'checks']).optional(),
  example: z.record(z.string(), z.json()).optional(),
});
export type Template = z.output<typeof template>;
export type TemplateSource = z.input<typeof template>;

/** Templates and open runs of 0.1.0 name it under `alreadyThere`, and call a move of readers `gone`. */
export function nameGoal({ mustHold, alreadyThere, search }: Template): GoalName {
  const name = (alreadyThere.rule ?? mustHold) as GoalName;
  return name === 'gone' && search?.unit === 'entity' && search.reach === 'readers' ? 'moved' : name;
}
