import type { Role } from '../../contracts/site.js';

/** The field that a line is about, where the line is one entry of a list of fields. */
export interface Member {
  name: string;
  /** `key` is `name: …`, which declares in a type or a schema and fills anywhere else. */
  role: Role | 'key';
}

const MODIFIERS = '(?:(?:pub(?:\\(\\w+\\))?|readonly|public|private|protected|val|var)\\s+)*';

/** The first row that matches wins. They go by the shape of a line, so they serve any language. */
const SHAPES: [Member['role'], RegExp][] = [
  [
    'declares',
    /^\s*(?:-\s+|[\w.]*[({]\s*)?["']?(?:name|column|field|column_name|field_name)["']?\s*[:=]\s*["']([\w.]+)["']/,
  ],
  [
    'declares',
    /^\s*(?:-\s+)?(?:\{\s*)?(?:name|column|field|column_name|field_name): +([a-z_][\w.]*)\s*(?:,?$|, *\w+:)/,
  ],
  ['declares', /^\s*- (?:name: +|[&*])([\w.]+)/],
  ['fills', /^\s*[\w.>-]+\[\s*["'](\w+)["']\s*\]\s*(?:=(?!=)|\.)/],
  ['fills', /^\s*[\w.>()-]*(?:\.|->)(?:set|with|add)(?:_|(?=[A-Z]))(\w+)\((?!\s*["'])/],
  ['carries', /^\s*[\w.>-]*\.(?:put|set|add|append|insert|get)\w*\(\s*["'](\w+)["']/],
  ['declares', /^\s*,?\s*[\w.:]*[({]\s*(?:\w+\()?["'](\w+)["']\s*[,)]/],
  ['key', new RegExp(`^\\s*(?:-\\s+)?${MODIFIERS}["']?([A-Za-z_]\\w*)["']?\\??\\s*:(?![:=])`)],
  ['fills', /^\s*(?:\w*\.|\w+->)*([A-Za-z_]\w*)\s*=(?!=)/],
  ['describes', /^\s*\|?\s*[`*]*(\w+)[`*]*\s*\|/],
  ['declares', /^\s*\d+:\s*[\w<>, .]+\s(\w+)\s*(?:=.*)?[,;]?\s*$/],
  [
    'declares',
    /^\s*(?!return\b|import\b|using\b|package\b)[\w.:]+(?:[\w.:<>,[\] ]*[\w>\]])?[\s*&]+(\w+)\s*(?:=\s*\d+\s*\[.*|(?:=[^(]*|\{[^(]*\}|\[\w*\])?;\s*$)/,
  ],
  ['carries', /^\s*[,-]?\s*["'`]?(?:\w+\.|\w+->)*([A-Za-z_]\w*)["'`]?\s*,?\s*$/],
  ['declares', /^\s*,?\s*["`]?([A-Za-z_]\w*)["`]?\s+(?:[*[\]]*[A-Za-z][\w.]*)(?:[\s,(<[].*)?$/],
];

/** Words that start a statement, and so take a field's place in the last two shapes. */
const KEYWORDS = new Set(
  `alter and as assert await break case catch check class const constraint continue create def default defer elif else
  end enum except export finally fn for foreign from func function go if impl import index interface let match message
  mod namespace oneof option or package pass primary private protected pub public raise reserved return select static
  struct switch throw try unique use var void where while with yield`.split(/\s+/),
);
const LABEL = /^\s*(?:default|else|try|except|finally|public|private|protected):\s*$/;
const LINE_CHARACTERS = 240;

export function memberOf(line: string): Member | undefined {
  const head = line.slice(0, LINE_CHARACTERS).trimEnd();
  for (const [index, [role, shape]] of SHAPES.entries()) {
    const name = shape.exec(head)?.[1];
    if (!name) continue;
    const isStatement =
      LABEL.test(head) || (index >= SHAPES.length - 2 && /^\s*\w/.test(head) && KEYWORDS.has(name.toLowerCase()));
    return isStatement ? undefined : { name, role };
  }
  return undefined;
}
