/** What the `@model(…)` of a Python model states. Its function is not followed. */
import { listParts, parseFile } from '../../../syntax/trees/parse.js';
import type { Node } from '../../../syntax/trees/tree.js';
import type { ListedColumn } from '../../graph/extractor.js';
import { makePlace, type Place, type TextFile } from '../../source/place.js';

export function readPythonModels(file: TextFile): { name?: string; place: Place; columns: ListedColumn[] }[] {
  const quote = (node: Node | undefined) => (node ? file.text.slice(node.start, node.end) : '');
  const readString = (node: Node | undefined) => /^(['"])([^'"@{]+)\1$/.exec(quote(node))?.[2];
  const calls = (parseFile(file.path, file.text)?.find(['decorator']) ?? []).flatMap((node) =>
    listParts(node).slice(0, 1),
  );
  return calls
    .filter((call) => quote(call.field('function')) === 'model')
    .map((call) => {
      const args = listParts(call.field('arguments') as Node);
      const find = (keyword: string) => args.find((each) => quote(each.field('name')) === keyword)?.field('value');
      const columns = (find('columns')?.children() ?? []).flatMap((pair) => {
        const key = pair.field('key');
        const name = readString(key);
        return key && name ? { name, place: makePlace(file, key.start + 1, key.end - 1) } : [];
      });
      return { name: readString(find('name') ?? args[0]), place: makePlace(file, call.start), columns };
    });
}
