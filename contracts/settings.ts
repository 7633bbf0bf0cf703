import { z } from 'zod';
import { BadInput, parse } from './bad-input.js';
import { duration } from './command.js';
import { type Committer, identity, signingKey } from './committer.js';
import { chooseApi, MODEL_APIS, type ModelApiName } from './model-address.js';
import { DEFAULT_TASK_QUEUE } from './run.js';

export { MODEL_APIS, type ModelApiName };

/** Providers take different ones of these. `default` sends none, for a model that does not reason. */
const effort = z.enum(['default', 'none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']);
export type Effort = z.output<typeof effort>;

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  cached: number;
  output: number;
  /** Input that is written to the cache, where that costs more than other input. */
  cacheWrite?: number;
}

const price = z
  .string()
  .regex(
    /^\d*\.?\d+(\/\d*\.?\d+){2,3}$/,
    'write INPUT/CACHED/OUTPUT[/CACHE_WRITE] in dollars a million tokens, such as 2/0.2/8.',
  )
  .transform((text): Price => {
    const [input = 0, cached = 0, output = 0, cacheWrite] = text.split('/').map(Number);
    return { input, cached, output, cacheWrite };
  });

/** A variable that holds `name=value,name=value`. */
const pairs = <Value>(value: z.ZodType<Value, string>, example: string) =>
  z
    .string()
    .transform((text) =>
      text.split(',').flatMap((pair) => (pair.trim() ? [pair.split('=').map((each) => each.trim())] : [])),
    )
    .refine((all) => all.every((pair) => pair.length === 2 && pair.every(Boolean)), `write it as ${example}.`)
    .refine((all) => new Set(all.map(([name]) => name)).size === all.length, 'a name is there twice. Remove one.')
    .transform((all): Record<string, string> => Object.fromEntries(all))
    .pipe(z.record(z.string(), value))
    .optional();

const address = z.url({ protocol: /^https?$/ }).optional();

const environment = z.object({
  ANTHROPIC_API_KEY: z.string().optional(),
  // Checked only where it is used, since other programs read it too.
  ANTHROPIC_BASE_URL: z.string().optional(),
  FIELDWORK_MODEL: z.string().optional(),
  FIELDWORK_MODEL_API: z.enum(MODEL_APIS).optional(),
  FIELDWORK_MODEL_BY_SPECIALIST: pairs(z.string(), 'review=MODEL,testing=MODEL'),
  FIELDWORK_MODEL_EFFORT: effort.optional(),
  FIELDWORK_MODEL_EFFORT_BY_SPECIALIST: pairs(effort, 'review=high,testing=low'),
  FIELDWORK_MODEL_PRICES: pairs(price, 'MODEL=2/0.2/8,MODEL=0.4/0.1/1.6'),
  FIELDWORK_MODEL_TIMEOUT: z.coerce.number().positive().default(300),
  FIELDWORK_MODEL_CONCURRENCY: z.coerce.number().int().positive().default(20),
  FIELDWORK_MODEL_RPM: z.coerce.number().positive().optional(),
  FIELDWORK_CHECK_CONCURRENCY: z.coerce.number().int().positive().optional(),
  FIELDWORK_OUTAGE_WAIT: z
    .preprocess((value) => (value === '0' ? '1ms' : value), duration)
    .refine((seconds) => seconds <= 7 * 86_400, 'is at most 7d.')
    .default(12 * 3600),
  FIELDWORK_COMMITTER: identity.optional(),
  FIELDWORK_SIGNING_KEY: signingKey.optional(),
  FIELDWORK_DEPLOYMENT: z
    .string()
    .regex(/^[\w-]+$/, 'use letters, digits, "_" and "-".')
    .optional(),
  FIELDWORK_BUILD_ID: z
    .string()
    .regex(/^[\w.+-]+$/, 'use letters, digits, "_", ".", "+" and "-".')
    .optional(),
  FIELDWORK_VERSIONING: z.enum(['pinned', 'auto-upgrade']).default('pinned'),
  FIELDWORK_GRACE: z.coerce.number().min(0).default(30),
  FIELDWORK_LOG: z.enum(['trace', 'debug', 'info', 'warn', 'error', 'silent']).default('info'),
  FIELDWORK_SANDBOX: z.enum(['on', 'off']).default('on'),
  FIELDWORK_TASK_QUEUE: z.string().default(DEFAULT_TASK_QUEUE),
  OPENAI_API_KEY: z.string().optional(),
  OPENAI_BASE_URL: address,
});

export interface ModelSettings {
  name: string;
  api: ModelApiName;
  apiKey: string | undefined;
  baseUrl: string | undefined;
  /** The variables that the key and the address came from begin with this. By default `OPENAI`. */
  prefix?: 'OPENAI' | 'ANTHROPIC';
  timeoutSeconds: number;
  effort?: Effort;
  /** What takes the place of `name` and `effort`, by specialist. */
  namesBySpecialist?: Record<string, string>;
  effortsBySpecialist?: Record<string, Effort>;
  /** By the model's name. */
  prices?: Record<string, Price>;
}

/** The worker's place in Temporal's Worker Versioning. */
export interface Versioning {
  deployment: string;
  buildId: string;
  /** A run stays on the version that it began on. */
  isPinned: boolean;
}

/** What belongs to a machine, never to a workspace or a request. */
export interface Settings {
  model: ModelSettings | undefined;
  sandbox: boolean;
  taskQueue: string;
  callsAtOnce: number;
  callsPerMinute: number | undefined;
  checksAtOnce: number | undefined;
  /** How long a worker that is told to stop lets its activities go on. */
  graceSeconds: number;
  logLevel: string;
  /** How long a step waits for a service that is down. */
  outageSeconds: number;
  versioning: Versioning | undefined;
  /** With none, commits are Fieldwork's own, and are not signed. */
  committer?: Committer;
}

/** A key goes only to the address that has its own prefix, so never to another provider. */
function readEndpoint(env: z.output<typeof environment>, name: string) {
  const { OPENAI_BASE_URL: openaiUrl, ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: url } = env;
  const api = env.FIELDWORK_MODEL_API ?? chooseApi(name, openaiUrl);
  const isOpenaiUrlMeant = openaiUrl && chooseApi(name, openaiUrl) === 'anthropic';
  if (api !== 'anthropic' || isOpenaiUrlMeant) return { api, apiKey: env.OPENAI_API_KEY, baseUrl: openaiUrl };
  return { api, apiKey: key, baseUrl: parse(address, url, 'ANTHROPIC_BASE_URL'), prefix: 'ANTHROPIC' as const };
}

function readVersioning(env: z.output<typeof environment>): Versioning | undefined {
  const { FIELDWORK_DEPLOYMENT: deployment, FIELDWORK_BUILD_ID: buildId } = env;
  if (!deployment) return undefined;
  if (!buildId)
    throw new BadInput('environment: FIELDWORK_DEPLOYMENT needs FIELDWORK_BUILD_ID, which names this build.');
  return { deployment, buildId, isPinned: env.FIELDWORK_VERSIONING === 'pinned' };
}

export function readSettings(variables: Record<string, string | undefined>): Settings {
  const set = Object.fromEntries(Object.entries(variables).filter(([, value]) => value));
  const env = parse(environment, set, 'environment');
  if (env.FIELDWORK_MODEL_BY_SPECIALIST && !env.FIELDWORK_MODEL)
    throw new BadInput(
      'FIELDWORK_MODEL_BY_SPECIALIST is set, but FIELDWORK_MODEL is not. Set it, for the other specialists.',
    );
  return {
    model: env.FIELDWORK_MODEL
      ? {
          name: env.FIELDWORK_MODEL,
          ...readEndpoint(env, env.FIELDWORK_MODEL),
          timeoutSeconds: env.FIELDWORK_MODEL_TIMEOUT,
          effort: env.FIELDWORK_MODEL_EFFORT,
          namesBySpecialist: env.FIELDWORK_MODEL_BY_SPECIALIST,
          effortsBySpecialist: env.FIELDWORK_MODEL_EFFORT_BY_SPECIALIST,
          prices: env.FIELDWORK_MODEL_PRICES,
        }
      : undefined,
    sandbox: env.FIELDWORK_SANDBOX === 'on',
    taskQueue: env.FIELDWORK_TASK_QUEUE,
    callsAtOnce: env.FIELDWORK_MODEL_CONCURRENCY,
    callsPerMinute: env.FIELDWORK_MODEL_RPM,
    checksAtOnce: env.FIELDWORK_CHECK_CONCURRENCY,
    graceSeconds: env.FIELDWORK_GRACE,
    logLevel: env.FIELDWORK_LOG,
    outageSeconds: env.FIELDWORK_OUTAGE_WAIT,
    versioning: readVersioning(env),
    committer: (env.FIELDWORK_COMMITTER || env.FIELDWORK_SIGNING_KEY) && {
      identity: env.FIELDWORK_COMMITTER,
      key: env.FIELDWORK_SIGNING_KEY,
    },
  };
}
