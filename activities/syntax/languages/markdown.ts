import type { Language } from './language.js';
import { HTML_COMMENT } from './shared.js';

export const markdown: Language = {
  name: 'markdown',
  files: /\.(mdx?|markdown|rst|txt)$/,
  comments: [HTML_COMMENT],
  strings: [],
  prose: true,
};
