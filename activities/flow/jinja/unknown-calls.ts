/** What comes of calling a macro that is not there. */
import type { Unknown } from '../source/place.js';
import { spend } from './budget.js';
import type { Expression } from './syntax.js';
import { Text } from './text.js';
import { type Call, Dict, identify, Opaque, toList, unknown, type Value } from './values.js';

/** The tokens of a simple expression: names, numbers, strings, brackets, commas and operators. */
const TOKEN = /\s*(?:([\p{L}_][\p{L}\d_$]*|"[^"]+"|`[^`]+`)|(\d+|'[^']*')|(::|\|\||[-+*/.,()]))/guy;

/** Whether a text names a column and would parse as an argument: operands and operators by turns, brackets closed. */
function looksLikeColumn(text: string): boolean {
  let [length, depth, wantsOperand, hasName] = [0, 0, true, false];
  for (const [token, name, constant, symbol] of text.matchAll(TOKEN)) {
    length += token.length;
    hasName ||= Boolean(name);
    depth += Number(symbol === '(') - Number(symbol === ')');
    if (depth < 0 || (symbol !== '(' && Boolean(name ?? constant) !== wantsOperand)) return false;
    wantsOperand = Boolean(symbol) && symbol !== ')';
  }
  return hasName && !depth && !wantsOperand && length === text.trimEnd().length;
}

function findInputs(value: Value): Text[] {
  if (value instanceof Opaque) return value.gap.inputs ?? [];
  if (value instanceof Text) return value.gap ? (value.gap.inputs ?? []) : looksLikeColumn(value.value) ? [value] : [];
  if (value instanceof Dict) return value.items().flatMap(([, item]) => findInputs(item));
  return Array.isArray(value) ? toList(value).flatMap(findInputs) : [];
}

function spell(callee: Expression): string {
  if (callee.type === 'attribute') return `${spell(callee.of)}.${callee.name}`;
  return callee.type === 'name' ? callee.name : '…';
}

/** The result of a macro whose text cannot be known, with the columns that it was given. */
export const unknownResult = (call: Call, cause: string) =>
  unknown(call, cause, { inputs: findInputs([...call.args, ...call.named.values()]) });

export function callUnknown(callee: Value, node: Expression, call: Call, report: (unknown: Unknown) => void): Opaque {
  if (callee instanceof Opaque) return callee.derive(identify(call.args));
  spend(20);
  const result = unknownResult(call, `the macro ${spell(node)} is not installed`);
  // Its result may go unused, while it changes a list that it was given.
  const mayChange = [...call.args, ...call.named.values()].some((each) => Array.isArray(each) || each instanceof Dict);
  if (mayChange) report({ place: result.gap.place, cause: result.gap.cause });
  return result.derive(identify(call.args));
}
