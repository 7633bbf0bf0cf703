import { type Language, typeRow } from './language.js';
import { DOUBLE, SLASHES } from './shared.js';

// A YAML quote opens a string only where a value starts. A block scalar runs while its lines are indented further.
const YAML_STRINGS = [
  /"(?<=[:-] +")[^"\\]*(?:\\[\s\S][^"\\]*)*"/,
  /'(?<=[:-] +')[^']*(?:''[^']*)*'/,
  /"(?<=(?:^|[[{,:]) *")[^"\\\n]*(?:\\.[^"\\\n]*)*"/,
  /'(?<=(?:^|[[{,]) *')[^'\n]*(?:''[^'\n]*)*'/,
  /[|>](?<=^(?<item> *)- \S.*: +.)[+\d-]* *(?:\r?\n(?:\k<item> {3}.*| *$))+/,
  /[|>](?<=^(?<key> *)(?:[^\s-].*:|-) +.)[+\d-]* *(?:\r?\n(?:\k<key> .*| *$))+/,
];

export const yaml: Language = {
  name: 'yaml',
  files: /\.ya?ml$/,
  comments: [/(?<!\S)#.*/],
  strings: YAML_STRINGS,
  jinja: true,
  prose: true,
  kind: 'data',
  indented: true,
  literals: { collections: true, singleQuotes: true },
};

export const json: Language = {
  name: 'json',
  files: /\.(json[cl5]?|ndjson)$/,
  comments: SLASHES,
  strings: [DOUBLE],
  kind: 'data',
  literals: { collections: true },
};

export const AVRO = typeRow('string | boolean | int | long | double | - | - | - | bytes | -');

export const avro: Language = {
  ...json,
  name: 'avro',
  files: /\.(avsc|avpr)$/,
  comments: [],
  types: AVRO,
  exactTypes: true,
};
