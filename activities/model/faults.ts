import { ApplicationFailure } from '@temporalio/activity';
import { OUTAGE } from '../../contracts/outage.js';
import type { Usage } from '../../contracts/result.js';
import type { ModelSettings } from '../../contracts/settings.js';
import { maskSecrets } from '../text/secrets.js';
import { nameKeyVariable, nameUrlVariable } from './settings.js';

/** What OpenRouter adds to an error: the provider's own answer, or why its moderation refused. */
interface Metadata {
  provider_name?: string;
  raw?: unknown;
  reasons?: unknown;
  /** The provider was called with the user's own key, so a spent quota is the user's. */
  is_byok?: boolean;
}

/** What the clients' errors have, where they have it. */
interface Fault {
  message: string;
  status?: number;
  code?: string | null;
  errorCode?: string | null;
  type?: string;
  error?: { metadata?: Metadata };
  headers?: Headers;
  cause?: Fault;
}

const SPENT = /insufficient_quota|exceeded_current_quota|spend_limit|billing|usage_limit|credit_balance/;
const OVERFLOW =
  /context[ _](length|window|size|limit)|too many tokens|(prompt|input) is too long|maximum (prompt length|(number of )?tokens)/i;
/** OpenAI's 429 for one request that is over a whole minute's allowance, which no wait cures. */
const OVER_ALLOWANCE = /request too large/i;
/** Codes of a reply that failed with the status 200, and would again. */
const REJECTED = /^invalid_|_policy|_mismatch$/;

/** Reasoning is sealed for one account, and Claude's for all that came before it, the tools included. */
const STALE = /invalid_encrypted_content|invalid `?signature`? in `?thinking|(corrupted|invalid) thought.signature/i;

/** Faults that a new transcript cures, each with what the specialist is told. */
const START_OVER: Record<string, string> = {
  ContextFull: 'Your context filled up',
  StaleReasoning: 'The endpoint no longer takes your earlier replies',
};

const listAdvice = (model: ModelSettings): Record<number, string> => ({
  401: `Check ${nameKeyVariable(model)}.`,
  402: 'Add credit with the provider.',
  403: 'Check that the key may use this model.',
  404: `Check FIELDWORK_MODEL, ${nameUrlVariable(model)} and FIELDWORK_MODEL_API.`,
});

/** `usage` is what the call cost all the same. */
export const finalFault = (message: string, usage?: Usage) =>
  ApplicationFailure.create({ message, type: 'ModelFault', nonRetryable: true, details: usage && [usage] });

export const findReasonToStartOver = (error: unknown) =>
  error instanceof ApplicationFailure ? START_OVER[error.type ?? ''] : undefined;

/** The error in a reply that came with the status 200. A gateway gives the provider's status as its code. */
export function faultInReply(error: { message?: string; code?: unknown; type?: string } | string): Error {
  const { message, code, type } = typeof error === 'string' ? { message: error, code: null, type: null } : error;
  const keys = /^[45]\d\d$/.test(`${code}`) ? { status: Number(code) } : { code };
  return Object.assign(new Error(message ?? 'The reply broke off.'), keys, { type, error });
}

/** The provider's answer comes as an object, as JSON in a string, or as plain text. */
function readUpstream(raw: unknown): { message: string; code?: string } {
  if (typeof raw !== 'string') {
    const [first] = [raw].flat() as ({ error?: unknown } | null)[];
    const inner = first?.error ?? first;
    const { message, code, type } = Object(inner);
    if (typeof message === 'string') return { message, code: `${code} ${type}` };
    return { message: typeof inner === 'string' ? inner : JSON.stringify(inner) };
  }
  try {
    return readUpstream([JSON.parse(raw)].flat());
  } catch {
    return { message: raw };
  }
}

/** A fault's words and codes, with those of the provider behind a gateway. */
function describeFault(fault: Fault): { message: string; codes: string; quotaCodes: string } {
  const { message } = findRootCause(fault);
  const codes = `${fault.code} ${fault.errorCode} ${fault.type}`;
  const { provider_name: provider, raw, reasons, is_byok: isOwnKey } = fault.error?.metadata ?? {};
  if (!raw && !reasons) return { message, codes, quotaCodes: codes };
  const upstream = readUpstream(raw ?? `${reasons}`);
  const all = `${codes} ${upstream.code}`;
  return {
    message: `${message.replace(/\.$/, '')}${provider ? ` (${provider})` : ''}: ${upstream.message}`,
    codes: all,
    quotaCodes: isOwnKey ? all : codes,
  };
}

/** How long the endpoint asks us to wait, in milliseconds. */
function parseDelay(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const delays = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    Number(after || Number.NaN) * 1000,
    Date.parse(after) - Date.now(),
  ];
  const delay = delays.find((each) => !Number.isNaN(each));
  return delay === undefined ? undefined : Math.max(1, Math.ceil(delay));
}

const findRootCause = (fault: Fault): Fault => (fault.cause?.message ? findRootCause(fault.cause) : fault);

/** Says whether a fault will pass, and is worth waiting for, or is final, and what to do about it. */
export function classifyModelFault(error: unknown, model: ModelSettings): ApplicationFailure {
  if (error instanceof ApplicationFailure) return error;
  const { status, code, headers } = error as Fault;
  const { message, codes, quotaCodes } = describeFault(error as Fault);
  const masked = maskSecrets(model.apiKey ? message.replaceAll(model.apiKey, '***') : message)
    .slice(0, 500)
    .trim();
  const said = `The model endpoint ${status ? 'answered' : 'failed'}: ${masked.replace(/[.!?]?$/, '.')}`;
  if (SPENT.test(quotaCodes)) return finalFault(`${said} The quota is spent: raise it with the provider.`);
  if (status === 413 || (status === 429 ? OVER_ALLOWANCE : OVERFLOW).test(`${codes} ${message}`)) {
    const advice = 'The context is full: use a model that takes a longer one, or split the request.';
    return ApplicationFailure.nonRetryable(`${said} ${advice}`, 'ContextFull');
  }
  if (STALE.test(`${codes} ${message}`)) return ApplicationFailure.nonRetryable(said, 'StaleReasoning');
  if (status ? (status < 500 && ![408, 409, 429].includes(status)) || status === 501 : REJECTED.test(code ?? ''))
    return finalFault(`${said} ${listAdvice(model)[status ?? 0] ?? ''}`.trim());
  // A whole answer that cannot be read shows an endpoint that is up, so it gets only a few more tries.
  const isUnreadable = error instanceof SyntaxError || (error instanceof TypeError && !error.cause);
  if (isUnreadable) return ApplicationFailure.create({ message: said, type: 'ModelFault' });
  const details = [{ awaited: 'the model' }];
  return ApplicationFailure.create({ message: said, type: OUTAGE, details, nextRetryDelay: parseDelay(headers) });
}
