import { DATA_NODES } from './grammar.js';
import { HASH_COMMENTS, type Language } from './language.js';

export const yaml: Language = {
  name: 'yaml',
  paths: /\.(ya?ml|cff)$/,
  grammar: { parser: { data: 'yaml' }, ...DATA_NODES },
  comments: HASH_COMMENTS,
  isData: true,
  collections: true,
  singleQuotes: true,
};
