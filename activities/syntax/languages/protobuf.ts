import { type Language, typeRow } from './language.js';
import { DOUBLE, SINGLE, SLASHES } from './shared.js';

export const protobuf: Language = {
  name: 'protobuf',
  files: /\.proto$/,
  comments: SLASHES,
  strings: [DOUBLE, SINGLE],
  semicolons: true,
  declarations: [
    {
      pattern:
        /^(?<type>(?:(?:optional|required|repeated)\s+)?(?:map\s*<.*>|[\w.]+))\s+(?<name>\w+)\s*=\s*(?<number>\d+)(?<rest>.*?);$/ds,
    },
  ],
  options: /(?<=[[,]\s*)json_name\s*=\s*"[^"]*"/g,
  types: typeRow(
    'string | bool | int32 | int64 | double | - | google.protobuf.Timestamp | - | bytes | google.protobuf.Struct',
    {
      list: 'repeated %',
      listIsNeverNull: true,
      imported: /\./,
      inPlaceOf: (spelling, written) =>
        /^google\.protobuf\.\w+Value$/.test(written) && /^\w+$/.test(spelling)
          ? `google.protobuf.${spelling.charAt(0).toUpperCase()}${spelling.slice(1)}Value`
          : spelling,
    },
  ),
  exactTypes: true,
};
