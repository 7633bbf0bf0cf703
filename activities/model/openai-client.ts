import OpenAI from 'openai';
import { DEPLOYMENT, parseModelAddress } from '../../contracts/model-address.js';
import type { ModelSettings } from '../../contracts/settings.js';
import { finalFault } from './faults.js';
import { buildClientOptions } from './transport.js';

/** The client looks for a cause only under `error`. Gemini wraps that in a list, and Mistral leaves it out. */
class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ) {
    const [first] = [body].flat() as ({ error?: unknown } | undefined)[];
    return super.makeStatusError(status, { error: first?.error ?? first }, text, headers);
  }
}

interface Route {
  /** What the request names as its model. */
  name: string;
  baseURL: string | null;
  defaultQuery?: Record<string, string>;
  defaultHeaders?: Record<string, string | null>;
}

/** Azure's dated API has `chat` under each deployment, and `responses` once for them all. */
export function findRoute({ name, api, apiKey, baseUrl }: ModelSettings): Route {
  if (!baseUrl) return { name, baseURL: null };
  const { origin, path, query: defaultQuery, isAzure, datedVersion } = parseModelAddress(baseUrl);
  if (!isAzure) return { name, baseURL: origin + path, defaultQuery };
  const deployment = DEPLOYMENT.exec(path)?.[1];
  if (deployment && !datedVersion)
    throw finalFault('OPENAI_BASE_URL names a deployment, so Azure needs its version. Add ?api-version=YYYY-MM-DD.');
  const root = path.replace(DEPLOYMENT, '/openai') || '/openai';
  const chosen = deployment ?? encodeURIComponent(name);
  const below = !datedVersion ? '/v1' : api === 'chat' ? `/deployments/${chosen}` : '';
  // The dated API takes a bearer token only from Microsoft Entra, whose tokens are JWTs.
  const isKey = datedVersion && apiKey && !apiKey.startsWith('eyJ');
  return {
    name: decodeURIComponent(chosen),
    baseURL: origin + root + (root.endsWith('/openai') ? below : ''),
    defaultQuery,
    defaultHeaders: isKey ? { 'api-key': apiKey, authorization: null } : undefined,
  };
}

export function connect(model: ModelSettings): { client: OpenAI; name: string } {
  const { name, ...route } = findRoute(model);
  return { client: new Client({ ...buildClientOptions(model), ...route }), name };
}
