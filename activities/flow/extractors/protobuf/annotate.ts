/** What a message says of its fields, in their comments and options. */
import type { ProtoBlock, ProtoMember } from '../../../syntax/proto-file.js';
import { copyPersonalTag, listClaims } from '../../formats/labels.js';
import { findByName, Refusal } from '../../formats/new-columns.js';
import type { Amendment, Annotator } from '../../graph/annotations.js';
import {
  detectLineBreak,
  type Edit,
  findLineStart,
  makeInsertion,
  makePlace,
  readIndent,
  type Span,
  type TextFile,
} from '../../source/place.js';
import { wrapComment } from './add.js';

/** A line that a linter or a generator obeys. */
const DIRECTIVE = /^(@(?!deprecated)|\+)\w|^\w+:\w+:|^protolint:/;

const readLines = (text: string, comment: Span | undefined) =>
  (comment ? text.slice(comment.start, comment.end) : '')
    .split('\n')
    .map((line) =>
      line
        .replace(/\*+\/\s*$/, '')
        .replace(/^\s*(\/\/+|\/\*+|\*+)/, '')
        .trim(),
    )
    .filter(Boolean);

const readOptions = ({ options }: ProtoMember) =>
  Object.fromEntries(options.filter(({ name }) => name.startsWith('(')).map(({ name, value }) => [name, value]));

function setOptions(file: TextFile, member: ProtoMember, options: [name: string, value: string][]): Edit[] {
  const replaced = options.flatMap(([name, text]) => {
    const old = member.options.find((option) => option.name === name);
    return old ? { ...makePlace(file, old.end - old.value.length, old.end), text } : [];
  });
  const added = options
    .filter(([name]) => !member.options.some((option) => option.name === name))
    .map(([name, value]) => `${name} = ${value}`)
    .join(', ');
  const last = member.options.at(-1);
  if (!added) return replaced;
  return [...replaced, makeInsertion(file, (last ?? member.numberSpan).end, last ? `, ${added}` : ` [${added}]`)];
}

/** A comment where the field has its own or, failing that, where its neighbours have theirs. */
function writeComment(file: TextFile, message: ProtoBlock, member: ProtoMember, words: string, replaces: boolean) {
  const { text } = file;
  const old = member.leading ?? member.trailing;
  const oneLine = wrapComment(words, false).join(' ');
  if (old && replaces && readLines(text, old).some((line) => DIRECTIVE.test(line)))
    throw new Refusal('Its comment holds an instruction to a tool.');
  const opener = old && /^\/(\/+|\*+) ?/.exec(text.slice(old.start, old.end))?.[0];
  if (old && opener && !replaces && (old === member.trailing || opener.includes('*')))
    return makeInsertion(file, old.start + opener.length, opener.endsWith(' ') ? `${oneLine} ` : ` ${oneLine}`);
  const { start } = member.leading ?? member;
  const indent = readIndent(text, start);
  const isAlone =
    start - findLineStart(text, start) === indent.length &&
    /^[ \t]*(\r?\n|\/)/.test(text.slice(member.end, member.end + 200));
  const isTrailing = old
    ? old === member.trailing
    : !message.members.some(({ leading }) => leading) && message.members.some(({ trailing }) => trailing);
  if (isTrailing || !isAlone) {
    const comment = isAlone ? `// ${oneLine}` : `/* ${oneLine} */`;
    return old
      ? { ...makePlace(file, old.start, old.end), text: comment }
      : makeInsertion(file, member.end, ` ${comment}`);
  }
  const lineBreak = detectLineBreak(text) + indent;
  const lines = wrapComment(words, true)
    .map((line) => `// ${line}`)
    .join(lineBreak);
  return old && replaces
    ? { ...makePlace(file, old.start, old.end), text: lines }
    : makeInsertion(file, start, lines + lineBreak);
}

export function annotateMessage(file: TextFile, message: ProtoBlock): Annotator {
  function amend({ column, description, lead, deprecates, personal }: Amendment): Edit[] {
    const member = findByName(message.members, column);
    if (!member) return [];
    // An option must be declared, so only the neighbours' own can be written, and the class goes in a comment.
    const tag = personal && copyPersonalTag(message.members.map(readOptions), 'personal');
    const options = Object.entries({ ...(deprecates && { deprecated: true }), ...tag });
    const words =
      description ??
      (tag && personal?.class === 'personal' ? undefined : personal?.lead) ??
      lead?.replace(/^(\w+):/, '$1.');
    return [
      ...setOptions(
        file,
        member,
        options.map(([name, value]) => [name, String(value)]),
      ),
      ...(words ? [writeComment(file, message, member, words, description !== undefined)] : []),
    ];
  }
  return {
    label: `the message ${message.name}`,
    read(column) {
      const member = findByName(message.members, column);
      if (!member) return undefined;
      const lines = [member.leading, member.trailing].flatMap((comment) => readLines(file.text, comment));
      return {
        place: makePlace(file, member.nameSpan.start, member.nameSpan.end),
        isWritten: true,
        description: lines.filter((line) => !DIRECTIVE.test(line)).join(' '),
        isDeprecated: member.options.some(({ name, value }) => name === 'deprecated' && value === 'true'),
        labels: listClaims(readOptions(member)),
      };
    },
    write: (amendments) => amendments.flatMap(amend),
  };
}
