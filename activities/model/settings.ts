/** What the worker's settings say of one call: which model takes it, and at what price. */
import type { Usage } from '../../contracts/result.js';
import type { ModelSettings } from '../../contracts/settings.js';

const TOKENS_PRICED = 1_000_000;

const lookUp = <Value>(values: Record<string, Value> = {}, name: string) =>
  Object.hasOwn(values, name) ? values[name] : undefined;

/** An owner is a specialist, or one with its data source, such as `population:kafka`. The closer name wins. */
export function chooseModel(model: ModelSettings, owner: string): ModelSettings {
  const choose = <Value>(values?: Record<string, Value>) =>
    lookUp(values, owner) ?? lookUp(values, owner.replace(/:.*/, ''));
  return {
    ...model,
    name: choose(model.namesBySpecialist) ?? model.name,
    effort: choose(model.effortsBySpecialist) ?? model.effort,
  };
}

/** Endpoints count cached tokens among the input too. */
export function addCost(usage: Usage, { name, prices }: ModelSettings): Usage {
  const price = lookUp(prices, name);
  if (!price) return usage;
  const { modelCalls, inputTokens, cachedTokens, outputTokens } = usage;
  const fresh = Math.max(0, inputTokens - cachedTokens);
  const dollars = (fresh * price.input + cachedTokens * price.cached + outputTokens * price.output) / TOKENS_PRICED;
  return { ...usage, pricedCalls: modelCalls, dollars };
}
