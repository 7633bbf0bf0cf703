/** Reads the classes of a Python module, for the tools whose models are written in it. */
import { type Entry, type Expression, parseOutline, type Scope } from '../../syntax/outline.js';
import type { TextFile } from './tool.js';

export const listClasses = ({ path, text }: TextFile) =>
  parseOutline(path, text)
    ?.declarations()
    .filter(({ kind }) => kind === 'type') ?? [];

export const getCall = (value: Expression | undefined) => (value?.scope?.kind === 'call' ? value.scope : undefined);

export const getKeyword = (scope: Scope | undefined, name: string) =>
  scope?.entries.find((entry) => entry.key && entry.name === name)?.value;

export const getString = (value: Expression | undefined) => (value?.kind === 'string' ? value.name : undefined);

export const listPositional = (call: Scope | undefined) =>
  call?.entries.flatMap(({ key, value }) => (!key && value ? value : [])) ?? [];

/** It means the same in any module. */
export function isLiteral(value: Expression | undefined): boolean {
  if (value?.kind === 'string') return !/^r?f/i.test(value.text);
  if (value?.scope && /list|record/.test(value.scope.kind))
    return value.scope.entries.every((entry) => isLiteral(entry.value) && (!entry.key || isLiteral(entry.key)));
  return /^(-?[\d_.]+|True|False|None|dict|list)$/.test(value?.text ?? '');
}

/** A call's arguments on one line, whatever comments and line breaks stood between them. */
export const joinArguments = (entries: Entry[]) => entries.map(({ text }) => text).join(', ');

export const listQuoted = (text = '') => Array.from(text.matchAll(/["']([^"']+)["']/g), ([, word = '']) => word);

/** Quotes as the file mostly does. */
export function chooseQuotes({ text }: TextFile) {
  const isSingle = text.split("'").length > text.replaceAll('"""', '').split('"').length;
  return (name: string) => (isSingle && /^[\w .-]*$/.test(name) ? `'${name}'` : JSON.stringify(name));
}
