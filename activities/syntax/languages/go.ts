import { type Language, typeRow, wordSet } from './language.js';
import { CHARACTER, DOUBLE, SLASHES } from './shared.js';

export const go: Language = {
  name: 'go',
  files: /\.go$/,
  comments: SLASHES,
  strings: [DOUBLE, CHARACTER, /`[^`]*`/],
  kind: 'program',
  statementGroups: /^(const|var|import) $/,
  tabulated: true,
  initialisms: true,
  camelCase: true,
  reserved: wordSet(`break case chan const continue default defer else fallthrough for func go goto if import
    interface map package range return select struct switch type var`),
  declarations: [{ pattern: /^(?<name>\w+)\s+(?<type>[^\s"]+)(?<rest>\s*"*)$/ds, within: /\bstruct\s*$/ }],
  options: /\w+:"[^"]*"/g,
  types: typeRow('string | bool | int32 | int64 | float64 | - | time.Time | time.Time | []byte | json.RawMessage', {
    list: '[]%',
    listIsNeverNull: true,
    imported: /\./,
  }),
  literals: { null: 'nil' },
};
