import type { ModelApiName } from '../../../contracts/settings.js';
import type { Api } from '../api.js';

/** Each client takes a while to import, and a worker needs only one. */
export const APIS: Record<ModelApiName, () => Promise<Api>> = {
  anthropic: async () => (await import('./anthropic.js')).anthropic,
  chat: async () => (await import('./chat.js')).chat,
  responses: async () => (await import('./responses.js')).responses,
};
