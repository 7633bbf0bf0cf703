import { ApplicationFailure } from '@temporalio/activity';
import { OUTAGE } from '../../contracts/outage.js';
import type { Usage } from '../../contracts/result.js';
import type { ModelSettings } from '../../contracts/settings.js';
import { maskSecrets } from '../text/secrets.js';

/** What the `openai` client's errors have, where they have it. */
interface Fault {
  message: string;
  status?: number;
  code?: string | null;
  type?: string;
  headers?: Headers;
  cause?: Fault;
}

const SPENT = /insufficient_quota|exceeded_current_quota|spend_limit|billing|usage_limit|credit_balance/;
const OVERFLOW =
  /context[ _](length|window|size)|too many tokens|(prompt|input) is too long|maximum (prompt length|(number of )?tokens)/i;
/** OpenAI's 429 for one request that is over a whole minute's allowance, which no wait cures. */
const OVER_ALLOWANCE = /request too large/i;
/** Codes of a reply that failed with the status 200, and would again. */
const REJECTED = /^invalid_|_policy|_mismatch$/;

const CONTEXT_FULL = 'ContextFull';

const ADVICE: Record<number, string> = {
  401: 'Check OPENAI_API_KEY.',
  402: 'Add credit with the provider.',
  403: 'Check that the key may use this model.',
  404: 'Check FIELDWORK_MODEL, OPENAI_BASE_URL and FIELDWORK_MODEL_API.',
};

/** `usage` is what the call cost all the same. */
export const finalFault = (message: string, usage?: Usage) =>
  ApplicationFailure.create({ message, type: 'ModelFault', nonRetryable: true, details: usage && [usage] });

export const isContextFull = (error: unknown) => error instanceof ApplicationFailure && error.type === CONTEXT_FULL;

/** The error in a reply that came with the status 200. A gateway gives the provider's status as its code. */
export function faultInReply({ message, code }: { message?: string; code?: unknown }): Error {
  const keys = typeof code === 'number' && code >= 400 && code < 600 ? { status: code } : { code };
  return Object.assign(new Error(message ?? 'The reply broke off.'), keys);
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
  const { status, code, type, headers } = error as Fault;
  const { message } = findRootCause(error as Fault);
  const masked = maskSecrets(model.apiKey ? message.replaceAll(model.apiKey, '***') : message)
    .slice(0, 500)
    .trim();
  const said = `The model endpoint ${status ? 'answered' : 'failed'}: ${masked.replace(/[.!?]?$/, '.')}`;
  if (SPENT.test(`${code} ${type}`)) return finalFault(`${said} The quota is spent: raise it with the provider.`);
  if (status === 413 || (status === 429 ? OVER_ALLOWANCE : OVERFLOW).test(`${code} ${message}`)) {
    const advice = 'The context is full: use a model that takes a longer one, or split the request.';
    return ApplicationFailure.nonRetryable(`${said} ${advice}`, CONTEXT_FULL);
  }
  if (status ? (status < 500 && ![408, 409, 429].includes(status)) || status === 501 : REJECTED.test(code ?? ''))
    return finalFault(`${said} ${ADVICE[status ?? 0] ?? ''}`.trim());
  // A whole answer that cannot be read shows an endpoint that is up, so it gets only a few more tries.
  const isUnreadable = error instanceof SyntaxError || (error instanceof TypeError && !error.cause);
  if (isUnreadable) return ApplicationFailure.create({ message: said, type: 'ModelFault' });
  const details = [{ awaited: 'the model' }];
  return ApplicationFailure.create({ message: said, type: OUTAGE, details, nextRetryDelay: parseDelay(headers) });
}
