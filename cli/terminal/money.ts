import type { Usage } from '../../contracts/result.js';

/** Nothing where no call had a price. A small sum keeps the digits that cents would round away. */
export function formatMoney({ modelCalls, pricedCalls = 0, dollars }: Usage): string | undefined {
  if (dollars === undefined) return undefined;
  const digits = dollars < 0.1 ? 4 : 2;
  const sum = dollars.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: digits });
  return `${pricedCalls < modelCalls ? 'at least ' : ''}$${sum}`;
}

/** A table's column of money, which is there only if some call of the `total` had a price. */
export const makeCostColumn = (total: Usage) => ({
  heading: total.pricedCalls ? ['COST'] : [],
  fill: (usage: Usage) => (total.pricedCalls ? [formatMoney(usage) ?? '-'] : []),
});
