import { EnvHttpProxyAgent, fetch } from 'undici';
import type { ModelSettings } from '../../contracts/settings.js';

/** Node's own fetch gives up after 300 s of silence, whatever the time limit of the call. */
const dispatcher = new EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0 });

/** The options that both providers' clients take. With a key, if only a sham one, neither looks for other credentials. */
export const buildClientOptions = (model: ModelSettings) => ({
  apiKey: model.apiKey ?? 'none',
  maxRetries: 0,
  timeout: Math.ceil(model.timeoutSeconds * 1000),
  fetch: fetch as unknown as typeof globalThis.fetch,
  fetchOptions: { dispatcher } as object,
});
