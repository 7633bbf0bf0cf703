/** Takes one way through the Liquid in a piece of SQL. Every condition depends on what a user picks, so all ways count. */
import { leaveGap, locateText, standFor } from '../../formats/sql-text.js';
import { concat, cut, type Text } from '../../jinja/text.js';
import type { Way } from '../../jinja/variants.js';
import { UNKNOWN_VALUE } from '../../source/pieces.js';
import type { Place } from '../../source/place.js';

const TAG = /\{%-?\s*(\w+)((?:(?!%\}|\{%)[\s\S])*)%\}|\{\{(?:(?!\}\}|\{\{)[\s\S])*\}\}/g;

/** What stands for a tag that can hide no column. */
const STAND_INS = new Map([
  ['condition', '(('],
  ['incrementcondition', '(('],
  ['endcondition', ') is not null)'],
  ['endincrementcondition', ') is not null)'],
  ['date_start', 'current_timestamp'],
  ['date_end', 'current_timestamp'],
  ['assign', ' '],
]);

/** Cuts a text at a pattern, and gives each match's replacement the text of the match. */
export function replaceMatches(
  text: Text,
  pattern: RegExp,
  replace: (match: RegExpExecArray, written: Text) => Text | string,
  keeps = () => true,
): Text {
  const found = [...text.value.matchAll(pattern)];
  const edges = [0, ...found.flatMap(({ 0: mark, index }) => [index, index + mark.length]), text.value.length];
  const stretches = cut(
    text,
    edges.slice(1).map((end, index) => [edges[index] as number, end]),
  );
  return concat(
    stretches.map((each, index) =>
      index % 2 ? replace(found[index >> 1] as RegExpExecArray, each) : keeps() ? each : '',
    ),
  );
}

/** `isValue` says whether a parameter gives a value, and not a name that could be a column's. */
export function renderLiquid(text: Text, own: Place, way: Way, isValue: (parameter: string) => boolean): Text {
  const open: { isOn: boolean; isDone: boolean; subject: string }[] = [];
  const isOn = () => open.every((level) => level.isOn);
  const replace = ({ 0: tag, 1: word = '', 2: rest = '', index }: RegExpExecArray, written: Text) => {
    const place = locateText(written) ?? own;
    if (/^(if|unless|case|comment)$/.test(word))
      open.push({ isOn: false, isDone: !isOn(), subject: word === 'case' ? rest : '' });
    const level = open.at(-1);
    if (level && /^(if|unless|elsif|when|else)$/.test(word)) {
      level.isOn =
        !level.isDone &&
        (word === 'else' || way.decide(`${level.subject}${rest}`.trim(), place) !== (word === 'unless'));
      level.isDone ||= level.isOn;
    }
    if (/^end(if|unless|case|comment)$/.test(word)) open.pop();
    if (/^(end)?(if|unless|case|comment)$|^(elsif|when|else)$/.test(word) || !isOn()) return '';
    const standIn = STAND_INS.get(word);
    if (standIn) return standFor(place, standIn);
    if (/^[\w"`]*\./.test(text.value.slice(index + tag.length, index + tag.length + 80)))
      return standFor(place, UNKNOWN_VALUE);
    const parameter =
      word === 'parameter' ? rest.replace(/-$/, '').trim() : /([\w.]+)\._parameter_value/.exec(tag)?.[1];
    const gap = { place, cause: `only a run can work out ${tag.replace(/\s+/g, ' ').slice(0, 60)}` };
    return leaveGap(
      (parameter ? isValue(parameter) : /_user_attributes|_filters\[/.test(tag)) ? { ...gap, standIn: 'null' } : gap,
    );
  };
  return replaceMatches(text, TAG, replace, isOn);
}
