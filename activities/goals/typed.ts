import { readDeclaredType } from '../draft/index.js';
import { nearby } from '../search/question.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';
import { readText } from './places.js';

/** Every declaration has the type in the input `to`. */
export const typed: Goal = {
  async holdsAlready(run, found) {
    const declarations = nearby(found).filter(({ rank, role, name }) => rank === 'edit' && role === 'declares' && name);
    const types = await Promise.all(
      declarations.map(
        async (site) => site.type ?? readDeclaredType(site.path, await readText(run, site), site.line, site.name ?? ''),
      ),
    );
    return types.length > 0 && types.every((type) => type === run.request.to);
  },
  expect: expectOnlyAffected,
};
