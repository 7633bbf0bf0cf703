/** The model APIs, and what the address of an endpoint says about how to call it. */

export const MODEL_APIS = ['responses', 'chat', 'anthropic'] as const;
export type ModelApiName = (typeof MODEL_APIS)[number];

const OPENAI = /(^|\.)api\.openai\.com$/;
const AZURE =
  /\.((openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)|api\.cognitive\.microsoft\.com|azure-api\.net)$/;
/** The first dated version of Azure's API that has `responses`. */
const AZURE_RESPONSES_SINCE = '2025-03';

export const DEPLOYMENT = /\/openai\/deployments\/([^/?]+)/;

export interface ModelAddress {
  origin: string;
  /** With no slash at its end, and without the operation. */
  path: string;
  query: Record<string, string>;
  /** The API whose operation ends the address, as it does in those that a provider's console shows. */
  operation?: ModelApiName;
  isAzure: boolean;
  /** Azure's `api-version`, where that is a date. Its newer API, under `/openai/v1`, has none. */
  datedVersion?: string;
}

const OPERATIONS: [RegExp, ModelApiName][] = [
  [/\/chat\/completions$/, 'chat'],
  [/\/responses$/, 'responses'],
  [/\/v1\/messages$/, 'anthropic'],
];

export function parseModelAddress(baseUrl: string): ModelAddress {
  const { origin, hostname, pathname, searchParams } = new URL(baseUrl);
  const path = pathname.replace(/\/+$/, '');
  const [ending = '', operation] = OPERATIONS.find(([pattern]) => pattern.test(path)) ?? [];
  const version = searchParams.get('api-version');
  return {
    origin,
    path: path.replace(ending, ''),
    query: Object.fromEntries(searchParams),
    operation,
    isAzure: AZURE.test(hostname) || version !== null,
    datedVersion: version && /^\d{4}-/.test(version) ? version : undefined,
  };
}

/** The API for a model where `FIELDWORK_MODEL_API` names none. `baseUrl` is `OPENAI_BASE_URL`. */
export function chooseApi(name: string, baseUrl: string | undefined): ModelApiName {
  if (!baseUrl) return name.startsWith('claude') ? 'anthropic' : 'responses';
  const { hostname } = new URL(baseUrl);
  const { path, operation, isAzure, datedVersion } = parseModelAddress(baseUrl);
  // Anthropic's imitation of `chat` caches nothing.
  if (hostname === 'api.anthropic.com') return 'anthropic';
  if (operation) return operation;
  if (!isAzure) return OPENAI.test(hostname) ? 'responses' : 'chat';
  const isOld = datedVersion !== undefined && datedVersion < AZURE_RESPONSES_SINCE;
  return isOld || DEPLOYMENT.test(path) || path.endsWith('/models') ? 'chat' : 'responses';
}
