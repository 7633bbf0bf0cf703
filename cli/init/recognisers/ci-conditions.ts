/** The values of a pull request's context that are known beforehand. `null` is unset. */
export type Known = Record<string, string | null>;

/** True, false, or nothing where it cannot be told. */
export type Answer = boolean | undefined;

function readOperand(operand: string, known: Known): string | null | undefined {
  if (operand === 'null') return null;
  const literal = /^(?:'([^']*)'|"([^"$]*)")$/.exec(operand);
  return literal ? (literal[1] ?? literal[2]) : Object.hasOwn(known, operand) ? known[operand] : undefined;
}

function evaluateComparison(text: string, known: Known): Answer {
  const [left = '', operator, right = ''] = text.split(/(==|!=)/).map((part) => part.trim());
  const [a, b] = [readOperand(left, known), operator ? readOperand(right, known) : null];
  if (a === undefined || b === undefined) return undefined;
  return operator === '==' ? a === b : a !== b;
}

const combine = (answers: Answer[], decisive: boolean): Answer =>
  answers.includes(decisive) ? decisive : answers.includes(undefined) ? undefined : !decisive;

/** A condition of GitHub Actions or GitLab CI, as far as it is comparisons joined by `&&` and `||`, with no brackets. */
export function evaluateCondition(condition: string, known: Known): Answer {
  if (/\((?!\))/.test(condition)) return undefined;
  const evaluateAll = (terms: string) =>
    combine(
      terms.split('&&').map((term) => evaluateComparison(term, known)),
      false,
    );
  return combine(condition.split('||').map(evaluateAll), true);
}
