import { listHunks } from '../syntax/diff.js';
import { findBrokenSyntax } from '../syntax/parses.js';
import type { Rule } from './rule.js';

/** A new file is left to the repository's checks: with no base to compare, a template would look broken. */
export const stillParses: Rule = ({ repo, edits }) =>
  edits.flatMap((edit) => {
    const { path, before, after } = edit;
    const problem = before && after && findBrokenSyntax(path, Buffer.from(before.text), Buffer.from(after.text));
    if (!problem) return [];
    const line = Number(/\bline (\d+)/.exec(problem)?.[1] ?? listHunks(edit)[0]?.line ?? 1);
    const message = `This file parsed before the change, and no longer does: ${problem}. Mend the lines that changed.`;
    return { repo, path, line, rule: 'syntax-broken', message };
  });
