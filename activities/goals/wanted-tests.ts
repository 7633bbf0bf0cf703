/** Reads the standard tests out of a sentence such as "It is never null, and one of air, road". */

export type WantedTest =
  | { kind: 'not_null' | 'unique' }
  | { kind: 'accepted_values'; values: string[] }
  | { kind: 'relationships'; to: string; field?: string };

const SUBJECT = /^(?:(?:it|they|each|every|all|values?|is|are|be|must|should|always|an?|the|has|have|add|also)\s+)*/i;
const ACCEPTED = /^(?:accepted[ _]values|one of|either|in(?=\s*[[(]))\s*(?:are\b|of\b|[:=])?\s*/i;
const REFERS =
  /^(?:relationships?|references?|refers?|foreign key|exists?|found)\s*(?:to|in|with|:)?\s+(?:ref\(['"]([\w.]+)['"]\)|([\w.]*\w))(?:\s*\((\w+)\)|\.(\w+))?$/i;
const QUOTED = /^(["'])(.*)\1$/s;

/** Splits at commas, semicolons, full stops and "and", outside quotes and brackets. */
function splitClauses(text: string): { text: string; followsComma: boolean }[] {
  const clauses = [{ text: '', followsComma: false }];
  const tokens = /"[^"]*"|(?<!\w)'[^']*'|\[[^\]]*\]|\([^)]*\)|(,\s*(?:and\b)?|\sand\b)|([;\n]|\.(?=\s|$))|./gis;
  for (const [token, comma, stop] of text.matchAll(tokens)) {
    if (comma || stop) clauses.push({ text: '', followsComma: Boolean(comma) });
    else (clauses.at(-1) as { text: string }).text += token;
  }
  return clauses.map((clause) => ({ ...clause, text: clause.text.trim() })).filter((clause) => clause.text);
}

/** Words with spaces between them are values only in quotes or in brackets, since they may be prose. */
function readValues(written: string): string[] | undefined {
  const inBrackets = /^[[(](.*)[\])]$/s.exec(written)?.[1];
  const parts = [''];
  for (const [token, mark] of (inBrackets ?? written).matchAll(/"[^"]*"|(?<!\w)'[^']*'|(,|(?:^|\s)or\s)|./gs))
    parts.push(mark ? '' : `${parts.pop()}${token}`);
  const values = parts.map((part) => part.trim()).filter(Boolean);
  const isValue = (value: string) =>
    QUOTED.test(value) || (!/^null$/i.test(value) && (inBrackets ? /^[^"']+$/ : /^[\p{L}\d_./+-]+$/u).test(value));
  return values.length && values.every(isValue) ? values.map((value) => QUOTED.exec(value)?.[2] ?? value) : undefined;
}

function readClause(clause: string): WantedTest[] | undefined {
  const words = clause.replace(SUBJECT, '').replace(/\s+tests?$/i, '');
  if (/^((not|never|non|no|cannot)[ _-](be )?nulls?|required)$/i.test(words)) return [{ kind: 'not_null' }];
  if (/^(unique(ness)?|no duplicates)$/i.test(words)) return [{ kind: 'unique' }];
  if (/^primary[ _]key$/i.test(words)) return [{ kind: 'unique' }, { kind: 'not_null' }];
  const values = ACCEPTED.test(words) ? readValues(words.replace(ACCEPTED, '')) : undefined;
  if (values) return [{ kind: 'accepted_values', values }];
  const [, called, named, inBrackets, member] = REFERS.exec(words) ?? [];
  const to = called ?? named;
  return to ? [{ kind: 'relationships', to, field: inBrackets ?? member }] : undefined;
}

/** `others` are the clauses that name no standard test. One of them may qualify the rest of its sentence, which is then left too. */
export function readWantedTests(text: string): { tests: WantedTest[]; others: string[] } {
  const sentences: { tests: WantedTest[]; clauses: string[]; others: string[] }[] = [];
  let list: string[] | undefined;
  for (const clause of splitClauses(text)) {
    if (!clause.followsComma || !sentences.length) sentences.push({ tests: [], clauses: [], others: [] });
    const sentence = sentences.at(-1) as (typeof sentences)[number];
    const tests = readClause(clause.text);
    const more = list && clause.followsComma && !tests ? readValues(clause.text) : undefined;
    const [first] = tests ?? [];
    sentence.clauses.push(clause.text);
    if (more) list?.push(...more);
    else if (tests) sentence.tests.push(...tests);
    else {
      sentence.others.push(clause.text);
      // Its list may go on in words that are not understood.
      if (list && clause.followsComma) sentence.tests = sentence.tests.filter((test) => !('values' in test));
    }
    if (!more) list = first?.kind === 'accepted_values' && !/[\])]$/.test(clause.text) ? first.values : undefined;
  }
  const isQualified = ({ others }: (typeof sentences)[number]) =>
    others.some((other) => /\b(if|unless|when|where|except|but|per|within|together|for|only)\b/i.test(other));
  const tests = sentences.flatMap((sentence) => (isQualified(sentence) ? [] : sentence.tests));
  return {
    tests: [...new Map(tests.map((test) => [JSON.stringify(test), test])).values()],
    others: sentences.flatMap((sentence) => (isQualified(sentence) ? sentence.clauses.join(', ') : sentence.others)),
  };
}
