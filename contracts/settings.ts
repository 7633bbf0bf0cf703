import { z } from 'zod';
import { parse } from './bad-input.js';
import { DEFAULT_TASK_QUEUE } from './run.js';

export const MODEL_APIS = ['responses', 'chat'] as const;
export type ModelApiName = (typeof MODEL_APIS)[number];

const environment = z.object({
  FIELDWORK_MODEL: z.string().optional(),
  FIELDWORK_MODEL_API: z.enum(MODEL_APIS).optional(),
  FIELDWORK_MODEL_TIMEOUT: z.coerce.number().positive().default(300),
  FIELDWORK_MODEL_CONCURRENCY: z.coerce.number().int().positive().default(20),
  FIELDWORK_MODEL_RPM: z.coerce.number().positive().optional(),
  FIELDWORK_CHECK_CONCURRENCY: z.coerce.number().int().positive().optional(),
  FIELDWORK_GRACE: z.coerce.number().min(0).default(30),
  FIELDWORK_LOG: z.enum(['trace', 'debug', 'info', 'warn', 'error', 'silent']).default('info'),
  FIELDWORK_SANDBOX: z.enum(['on', 'off']).default('on'),
  FIELDWORK_TASK_QUEUE: z.string().default(DEFAULT_TASK_QUEUE),
  OPENAI_API_KEY: z.string().optional(),
  OPENAI_BASE_URL: z.url({ protocol: /^https?$/ }).optional(),
});

export interface ModelSettings {
  name: string;
  api: ModelApiName;
  apiKey: string | undefined;
  baseUrl: string | undefined;
  timeoutSeconds: number;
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
}

const SPEAKS_RESPONSES = /^https:\/\/([\w-]+\.)*api\.openai\.com\/|\/openai\/v1\/?$/;

export function readSettings(variables: Record<string, string | undefined>): Settings {
  const set = Object.fromEntries(Object.entries(variables).filter(([, value]) => value));
  const env = parse(environment, set, 'environment');
  const baseUrl = env.OPENAI_BASE_URL;
  const api = env.FIELDWORK_MODEL_API ?? (!baseUrl || SPEAKS_RESPONSES.test(baseUrl) ? 'responses' : 'chat');
  return {
    model: env.FIELDWORK_MODEL
      ? {
          name: env.FIELDWORK_MODEL,
          api,
          apiKey: env.OPENAI_API_KEY,
          baseUrl,
          timeoutSeconds: env.FIELDWORK_MODEL_TIMEOUT,
        }
      : undefined,
    sandbox: env.FIELDWORK_SANDBOX === 'on',
    taskQueue: env.FIELDWORK_TASK_QUEUE,
    callsAtOnce: env.FIELDWORK_MODEL_CONCURRENCY,
    callsPerMinute: env.FIELDWORK_MODEL_RPM,
    checksAtOnce: env.FIELDWORK_CHECK_CONCURRENCY,
    graceSeconds: env.FIELDWORK_GRACE,
    logLevel: env.FIELDWORK_LOG,
  };
}
