/** What the worker's settings say of one call: which model takes it, and at what price. */
import { DEPLOYMENT } from '../../contracts/model-address.js';
import type { Usage } from '../../contracts/result.js';
import type { ModelSettings } from '../../contracts/settings.js';

const TOKENS_PRICED = 1_000_000;

const lookUp = <Value>(values: Record<string, Value> = {}, name: string) =>
  Object.hasOwn(values, name) ? values[name] : undefined;

/** An owner is a specialist, or one with its data source, such as `population:kafka`. The closer name wins. */
export function chooseModel(model: ModelSettings, owner: string): ModelSettings {
  const choose = <Value>(values?: Record<string, Value>) =>
    lookUp(values, owner) ?? lookUp(values, owner.replace(/:.*/, ''));
  const name = choose(model.namesBySpecialist) ?? model.name;
  // Azure goes by the deployment in the address, whatever model the request names.
  const ownDeployment = () => `/openai/deployments/${encodeURIComponent(name)}`;
  return {
    ...model,
    name,
    baseUrl: name === model.name ? model.baseUrl : model.baseUrl?.replace(DEPLOYMENT, ownDeployment),
    effort: choose(model.effortsBySpecialist) ?? model.effort,
  };
}

export const nameKeyVariable = ({ prefix = 'OPENAI' }: ModelSettings) => `${prefix}_API_KEY`;
export const nameUrlVariable = ({ prefix = 'OPENAI' }: ModelSettings) => `${prefix}_BASE_URL`;

/** What is read from the cache, and what is written to it, count among the input too. */
export function addCost(usage: Usage, { name, prices }: ModelSettings): Usage {
  const price = lookUp(prices, name);
  if (!price) return usage;
  const { modelCalls, inputTokens, cachedTokens, outputTokens, cacheWriteTokens = 0 } = usage;
  const fresh = Math.max(0, inputTokens - cachedTokens - cacheWriteTokens);
  const cache = cachedTokens * price.cached + cacheWriteTokens * (price.cacheWrite ?? price.input);
  const dollars = (fresh * price.input + cache + outputTokens * price.output) / TOKENS_PRICED;
  return { ...usage, pricedCalls: modelCalls, dollars };
}
