import { isMap, isScalar, parseAllDocuments, visit } from 'yaml';
import { languageOf } from './languages/index.js';
import { lineAt, scan } from './scan.js';

function jsonProblem(path: string, text: string): string | undefined {
  try {
    for (const document of /\.(jsonl|ndjson)$/.test(path) ? text.split('\n').filter((line) => line.trim()) : [text]) {
      JSON.parse(document);
    }
    return undefined;
  } catch (error) {
    return (error as SyntaxError).message;
  }
}

function yamlProblem(text: string): string | undefined {
  const problems: string[] = [];
  for (const document of parseAllDocuments(text, { uniqueKeys: false })) {
    problems.push(...document.errors.map(({ message }) => message.split('\n')[0] ?? message));
    const anchors = new Set<string>();
    visit(document, {
      Alias(_, { source }) {
        if (!anchors.has(source)) problems.push(`the alias *${source} has no anchor before it`);
      },
      Value(_, node) {
        const { anchor } = node;
        // The parser's own search for repeated keys is quadratic.
        const keys = isMap(node) ? node.items.flatMap(({ key }) => (isScalar(key) ? [key.value] : [])) : [];
        if (new Set(keys).size < keys.length) problems.push('the keys of a mapping must be unique');
        // YAML allows it, but PyYAML, and so dbt, does not.
        if (anchor && anchors.has(anchor)) problems.push(`the anchor &${anchor} is there twice`);
        if (anchor) anchors.add(anchor);
      },
    });
  }
  return problems[0];
}

function scannerProblem(path: string, text: string): string | undefined {
  const scanned = scan(path, text);
  const [first] = scanned.unpaired;
  if (scanned.language.prose || first === undefined) return undefined;
  return `the ${text[first]} on line ${lineAt(scanned, first)} has no partner`;
}

/** What is wrong with a file that parsed before an edit and no longer does. */
export function parses(path: string, before: Buffer, after: Buffer): string | undefined {
  const { name } = languageOf(path);
  const judges = [
    ...(name === 'json' || name === 'avro' ? [(text: string) => jsonProblem(path, text)] : []),
    ...(name === 'yaml' ? [yamlProblem] : []),
    ...(/\.[ct]sv$/.test(path) ? [] : [(text: string) => scannerProblem(path, text)]),
  ];
  const decoder = new TextDecoder();
  for (const judge of judges) {
    const problem = judge(decoder.decode(after));
    if (problem && !judge(decoder.decode(before))) return problem;
  }
  return undefined;
}
