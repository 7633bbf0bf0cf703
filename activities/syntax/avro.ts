import type { Source } from './sources.js';

/** Other formats have records with fields too, so a `.json` file must show that it is Avro. */
export const isAvro = ({ path, text }: Source) =>
  /\.(avsc|avpr)$/i.test(path) ||
  (path.endsWith('.json') &&
    /"type"\s*:\s*"record"/.test(text) &&
    (/avro/i.test(path) || text.includes('"namespace"')));
