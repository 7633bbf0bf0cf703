/**
 * Where things stand in a `.proto` file. The parser of protobufjs keeps no positions, and stops at a number that is
 * used twice, which is just what a change must be checked for. So its tokens are grouped into statements here.
 */
import protobufjs from 'protobufjs';

interface Span {
  start: number;
  end: number;
}

export interface ProtoOption extends Span {
  /** As written, such as `json_name` or `(rules).string.min_len`. */
  name: string;
  value: string;
}

/** A field or an enum's value. Its span is the whole statement. */
export interface ProtoMember extends Span {
  name: string;
  nameSpan: Span;
  number: number;
  numberSpan: Span;
  label?: string;
  /** As written, less spaces: `string`, `shop.Item`, `map<string,Item>`. Empty for an enum's value. */
  type: string;
  options: ProtoOption[];
  oneof?: ProtoOneof;
  /** The comments on the lines above it, and the one after it on its line. */
  leading?: Span;
  trailing?: Span;
}

export interface ProtoOneof extends Span {
  name: string;
  members: ProtoMember[];
}

/** A message or an enum: one space of numbers. */
export interface ProtoBlock extends Span {
  /** With the messages around it, and without the package: `Order.Item`. */
  name: string;
  nameSpan: Span;
  /** Between its braces. */
  body: Span;
  /** In order, with those of its oneofs. */
  members: ProtoMember[];
  oneofs: ProtoOneof[];
  /** The numbers that are reserved, left to extensions, or Protobuf's own. */
  reserved: { from: number; to: number }[];
  reservedNames: (Span & { name: string })[];
  allowsAliases: boolean;
}

export interface ProtoFile {
  /** `proto2`, `proto3` or an edition's year. Absent if the file does not say. */
  syntax?: string;
  package: string;
  /** Where the `syntax` and `package` statements end. */
  headerEnd: number;
  imports: (Span & { path: string })[];
  messages: ProtoBlock[];
  enums: ProtoBlock[];
}

interface Token extends Span {
  /** A string keeps its quotes, so that it is never taken for a keyword or a bracket. */
  text: string;
  /** The comments and space before it. */
  gap: Span;
}

interface Statement extends Span {
  tokens: Token[];
  body?: Span & { statements: Statement[] };
}

const DEEPEST = 100;
const GAP = /\s+|\/\/[^\n]*|\/\*[\s\S]*?\*\//y;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'/y;

function skipGap(text: string, from: number): number {
  let at = from;
  for (GAP.lastIndex = at; GAP.test(text); ) at = GAP.lastIndex;
  return at;
}

function* readTokens(text: string): Generator<Token> {
  const tokenizer = protobufjs.tokenize(text, false);
  let end = 0;
  for (let token = tokenizer.next(); token !== null; token = tokenizer.next()) {
    const gap = { start: end, end: skipGap(text, end) };
    end = gap.end + token.length;
    if (token === '"' || token === "'") {
      tokenizer.next();
      tokenizer.next();
      STRING.lastIndex = gap.end;
      if (!STRING.test(text)) throw new Error('a string is not closed');
      end = STRING.lastIndex;
    }
    yield { text: text.slice(gap.end, end), start: gap.end, end, gap };
  }
}

/** How far a token goes into the brackets of an option, or out of them. */
const nesting = ({ text }: Token) => Number(text === '[' || text === '{') - Number(text === ']' || text === '}');

function readStatements(tokens: Iterator<Token>, depth = 0): { statements: Statement[]; end?: number } {
  if (depth > DEEPEST) throw new Error(`messages are nested over ${DEEPEST} deep`);
  const statements: Statement[] = [];
  let [own, open]: [Token[], number] = [[], 0];
  for (let next = tokens.next(); !next.done; next = tokens.next()) {
    const token = next.value;
    const start = own[0]?.start ?? token.start;
    if (!open && token.text === '}') return { statements, end: token.start };
    if (!open && token.text === ';') {
      if (own.length) statements.push({ tokens: own, start, end: token.end });
      own = [];
    } else if (!open && token.text === '{' && own.at(-1)?.text !== '=') {
      const { statements: inner, end } = readStatements(tokens, depth + 1);
      if (end === undefined) throw new Error('a brace is not closed');
      statements.push({ tokens: own, start, end: end + 1, body: { statements: inner, start: token.end, end } });
      own = [];
    } else {
      open += nesting(token);
      own.push(token);
    }
  }
  return { statements };
}

const toSpan = ({ start, end }: Span): Span => ({ start, end });
const joined = (tokens: Token[]) => tokens.map(({ text }) => text).join('');
const unquote = (text = '') => text.replace(/^["']|["']$/g, '');

function readNumber(text: string): number {
  if (text === 'max') return Number.POSITIVE_INFINITY;
  return text.startsWith('-') ? -readNumber(text.slice(1)) : Number(text.replace(/^0(?=\d)/, '0o'));
}

function splitAtCommas(tokens: Token[]): Token[][] {
  const parts: Token[][] = [[]];
  let open = 0;
  for (const token of tokens) {
    open += nesting(token);
    if (!open && token.text === ',') parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

function readOptions(text: string, tokens: Token[]): ProtoOption[] {
  return splitAtCommas(tokens).flatMap((part) => {
    const equals = part.findIndex((token) => token.text === '=');
    const [first, value, last] = [part[0], part[equals + 1], part.at(-1)];
    if (!first || !value || !last) return [];
    const { start, end } = { start: first.start, end: last.end };
    return { name: joined(part.slice(0, equals)), value: text.slice(value.start, end), start, end };
  });
}

/** The comment that follows an offset on its line. */
export function findTrailingComment(text: string, offset: number): Span | undefined {
  const comment = /([ \t]*)(?:\/\/[^\r\n]*|\/\*[\s\S]*?\*\/)/y;
  comment.lastIndex = offset;
  const space = comment.exec(text)?.[1];
  return space === undefined ? undefined : { start: offset + space.length, end: comment.lastIndex };
}

function findLeadingComment(text: string, gap: Span): Span | undefined {
  const start = findTrailingComment(text, gap.start)?.end ?? gap.start;
  const written = text.slice(start, gap.end);
  const { length } = written.trim();
  return length
    ? { start: start + written.trimEnd().length - length, end: start + written.trimEnd().length }
    : undefined;
}

function readMember(text: string, statement: Statement): ProtoMember | undefined {
  const { tokens } = statement;
  const equals = tokens.findIndex((token) => token.text === '=');
  const [first, name, number] = [tokens[0], tokens[equals - 1], tokens[equals + 1]];
  if (!first || !name || !number || Number.isNaN(readNumber(number.text))) return undefined;
  const label = equals > 2 && /^(optional|required|repeated)$/.test(first.text) ? first.text : undefined;
  return {
    ...toSpan(statement),
    // A group is a message, and a field that is named after it in lower case.
    name: statement.body ? name.text.toLowerCase() : name.text,
    type: statement.body ? name.text : joined(tokens.slice(label ? 1 : 0, equals - 1)),
    nameSpan: toSpan(name),
    number: readNumber(number.text),
    numberSpan: toSpan(number),
    label,
    options: readOptions(text, tokens.slice(equals + 3, -1)),
    leading: findLeadingComment(text, first.gap),
    trailing: findTrailingComment(text, statement.end),
  };
}

function readReserved(block: ProtoBlock, tokens: Token[]): void {
  for (const [first, word, last] of splitAtCommas(tokens)) {
    if (!first) continue;
    const from = readNumber(first.text);
    if (!/^-?\d/.test(first.text)) block.reservedNames.push({ ...toSpan(first), name: unquote(first.text) });
    else block.reserved.push({ from, to: last && word?.text === 'to' ? readNumber(last.text) : from });
  }
}

function readBody(text: string, file: ProtoFile, statements: Statement[], block?: ProtoBlock, oneof?: ProtoOneof) {
  for (const statement of statements) {
    const { body } = statement;
    const tokens = statement.tokens.slice(body && /^(export|local)$/.test(statement.tokens[0]?.text ?? '') ? 1 : 0);
    const [keyword, second] = [tokens[0]?.text, tokens[1]];
    const member = block && keyword !== 'option' ? readMember(text, statement) : undefined;
    const isRange =
      /^(reserved|extensions)$/.test(keyword ?? '') && tokens.slice(1, 3).every(({ text }) => text !== '=');
    if (block && isRange) readReserved(block, tokens.slice(1));
    else if (block && keyword === 'option') block.allowsAliases ||= joined(tokens) === 'optionallow_alias=true';
    else if (block && body && second && keyword === 'oneof') {
      const inner = { ...toSpan(statement), name: second.text, members: [] };
      block.oneofs.push(inner);
      readBody(text, file, body.statements, block, inner);
    } else if (body && second && (member || keyword === 'message' || keyword === 'enum')) {
      const nameSpan = member?.nameSpan ?? toSpan(second);
      const inner: ProtoBlock = {
        ...toSpan(statement),
        name: (block ? `${block.name}.` : '') + text.slice(nameSpan.start, nameSpan.end),
        nameSpan,
        body: toSpan(body),
        members: [],
        oneofs: [],
        reserved: keyword === 'enum' ? [] : [{ from: 19_000, to: 19_999 }],
        reservedNames: [],
        allowsAliases: false,
      };
      (keyword === 'enum' ? file.enums : file.messages).push(inner);
      readBody(text, file, body.statements, inner);
    }
    if (!member || isRange) continue;
    member.oneof = oneof;
    block?.members.push(member);
    oneof?.members.push(member);
  }
}

/** Reads what it can of a file that `protoc` would refuse. Throws if a string, a comment or a brace is left open. */
export function readProto(text: string): ProtoFile {
  const file: ProtoFile = { package: '', headerEnd: 0, imports: [], messages: [], enums: [] };
  const { statements } = readStatements(readTokens(text));
  for (const { tokens, start, end } of statements) {
    const [keyword, last] = [tokens[0]?.text, unquote(tokens.at(-1)?.text)];
    if (keyword === 'import') file.imports.push({ start, end, path: last });
    if (keyword === 'package') Object.assign(file, { package: joined(tokens.slice(1)), headerEnd: end });
    if (keyword === 'syntax' || keyword === 'edition') Object.assign(file, { syntax: last, headerEnd: end });
  }
  readBody(text, file, statements);
  return file;
}

/** As `readProto`, but throws what the parser of protobufjs finds wrong. What is taken or reserved is left to the rules of compatibility. */
export function parseProto(text: string): ProtoFile {
  const file = readProto(text);
  const isUnlabelled = ({ label, oneof, type }: ProtoMember) => !label && !oneof && !type.startsWith('map<');
  // A file that names no syntax is proto2, unless its fields show otherwise.
  const isProto3 = !file.syntax && file.messages.some(({ members }) => members.some(isUnlabelled));
  try {
    protobufjs.parse(isProto3 ? `syntax = "proto3"; ${text}` : text, { keepCase: true });
  } catch (error) {
    if (!/^duplicate id \d+ in | is reserved in /.test((error as Error).message)) throw error;
  }
  return { ...file, syntax: file.syntax ?? (isProto3 ? 'proto3' : 'proto2') };
}
