import { DATA_NODES } from './grammar.js';
import type { Language } from './language.js';

export const json: Language = {
  name: 'json',
  paths: /\.(json[cl]?|ndjson|avsc|avpr|ipynb)$/,
  grammar: { parser: { data: 'json' }, ...DATA_NODES },
  isData: true,
  collections: true,
};
