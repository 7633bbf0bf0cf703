import { discover } from '../../../activities/discovery/index.js';
import { makeTree } from '../../support/repos.js';

const COUPON = {
  unit: 'field',
  entity: ['orders'],
  follow: ['promo_code'],
  adds: ['coupon_code'],
  reach: 'route',
  until: [],
};

const NOTHING_TRACED = { settled: new Set(), follow: [], aliases: [], relations: [], stops: [], route: [] };

/** Discovers in these trees. Unless `search` says otherwise, it adds coupon_code to orders, like promo_code. */
export async function searchTrees(trees, { traced, ...search } = {}) {
  const found = await discover(trees, { ...COUPON, ...search }, traced && { ...NOTHING_TRACED, ...traced });
  const select = (isWanted) => found.sites.filter(isWanted).map(({ path, line }) => `${path}:${line}`);
  return {
    ...found,
    edits: select(({ basis, rank }) => basis === 'fact' && rank === 'edit').sort(),
    skips: select(({ basis, rank }) => basis === 'fact' && rank !== 'edit').sort(),
    /** Best first. */
    candidates: select(({ basis }) => basis === 'hint'),
    at: (path, line) => found.sites.find((site) => site.path === path && (!line || site.line === line)),
  };
}

export const searchFiles = (files, search = {}) => searchTrees([makeTree(files)], search);

export const FIELDS = ['order_id', 'customer_id', 'placed_at', 'total_cents', 'currency', 'promo_code'];

export const ORDERS_TABLE = { relations: [{ name: 'raw_orders', columns: FIELDS, isEntity: true }] };

export const dataclass = (name, fields) => `class ${name}:\n${fields.map((field) => `    ${field}: str\n`).join('')}`;

export const list = (name, fields) => `${name} = [\n${fields.map((field) => `    "${field}",\n`).join('')}]\n`;
