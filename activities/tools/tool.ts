import { z } from 'zod';
import type { Finding } from '../../contracts/site.js';
import type { Commits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import type { Work } from '../state/work.js';

/** Questions about a specialist's commits. They may take long, so whoever runs the turn chooses their thread. */
export interface FlowQuestions {
  findComplaints(commits: Commits): Promise<Finding[]>;
  traceLineage(commits: Commits, entity: string, column?: string): Promise<string>;
}

/** One reply's calls. They change `work`, which is stored when the turn ends. */
export interface Turn {
  run: Run;
  work: Work;
  flow: FlowQuestions;
  hasFailedEdit: boolean;
  question?: string;
}

/** A refusal or mistake. It goes back to the model as the call's result. */
export class ToolError extends Error {}

export interface Tool {
  name: string;
  description: string;
  schema: z.ZodType;
  use(turn: Turn, input: unknown): Promise<string>;
}

/** Servers do not all hold a model to a schema, so every call is validated here. */
export function tool<Schema extends z.ZodType>(
  name: string,
  description: string,
  schema: Schema,
  use: (turn: Turn, input: z.output<Schema>) => Promise<string>,
): Tool {
  return {
    name,
    description,
    schema,
    use(turn, input) {
      const parsed = schema.safeParse(input);
      if (!parsed.success) throw new ToolError(z.prettifyError(parsed.error));
      return use(turn, parsed.data);
    },
  };
}

export function toJsonSchema({ schema }: Tool): Record<string, unknown> {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, {
    io: 'input',
    // Bounds cost tokens, and llama.cpp cannot build its grammar from large ones. Validation still holds them.
    override: ({ jsonSchema }) => {
      Object.assign(jsonSchema, { maxLength: undefined, maxItems: undefined, minimum: undefined, maximum: undefined });
    },
  });
  return parameters;
}
