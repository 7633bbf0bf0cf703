import type { ModelApiName } from '../../../contracts/settings.js';
import type { Api } from '../api.js';
import { chat } from './chat.js';
import { responses } from './responses.js';

export const APIS: Record<ModelApiName, Api> = { chat, responses };
