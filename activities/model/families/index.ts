import type { ModelSettings } from '../../../contracts/settings.js';
import { claude } from './claude.js';
import type { Family } from './family.js';
import { gemini } from './gemini.js';
import { mistral } from './mistral.js';

/** A family is known by the model's name, or else by the host that serves it. */
const FAMILIES: { name: RegExp; host?: RegExp; family: Family }[] = [
  { name: /^~?anthropic\//, family: claude },
  { name: /gemini/i, host: /^generativelanguage\.googleapis\.com$/, family: gemini },
  { name: /(mis|mix|minis|codes|devs|magis|pix|vox)tral/i, host: /(^|\.)mistral\.ai$/, family: mistral },
];

export function findFamily(model: ModelSettings): Family {
  const hostname = model.baseUrl ? new URL(model.baseUrl).hostname : '';
  return FAMILIES.find(({ name, host }) => name.test(model.name) || host?.test(hostname))?.family ?? {};
}
