import { z } from 'zod';
import { keyed, listOf } from './bad-input.js';

const SECONDS = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };

/** A length of time, such as `90`, `10m` or `2h`, in seconds. */
export const duration = z.preprocess((value) => {
  const [, count, unit] = /^([\d.]+)\s*(ms|s|m|h|d)?$/.exec(String(value)) ?? [];
  return count ? Number(count) * SECONDS[(unit ?? 's') as keyof typeof SECONDS] : value;
}, z.number('write a length of time, such as 90s, 10m or 2h').positive());

const variable = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'write only the name of a variable. Its value comes from the worker.')
  .refine((text) => !/^(OPENAI|TEMPORAL|FIELDWORK)_/i.test(text), 'belongs to the worker, and no command may have it.');

export const commandKeys = {
  run: z.string().min(1),
  network: z.boolean().default(false).describe('Lets the command reach the network.'),
  timeout: duration.default(900),
  env: listOf(variable).optional().describe("Variables of the worker's environment that the command may have."),
  files: listOf(z.string().min(1)).optional().describe('Files and folders that the command may read in the sandbox.'),
};

/** A shell line, or the same with settings. */
export const commandWith = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((value) => (typeof value === 'string' ? { run: value } : value), keyed({ ...commandKeys, ...shape }));

export const command = commandWith({});
export type Command = z.output<typeof command>;

/** A command that installs, and so has the network unless it says otherwise. */
export const installer = commandWith({ network: z.boolean().default(true) });
