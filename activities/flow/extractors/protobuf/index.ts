/** Protobuf: each message is a definition with one list of fields. */
import { posix } from 'node:path';
import { type ProtoBlock, type ProtoFile, parseProto } from '../../../syntax/proto-file.js';
import { createReader, listPaths, otherNames, type Parsed } from '../../formats/files.js';
import { addOrRefuse } from '../../formats/new-columns.js';
import type { Extracted, Extractor, ListedColumn } from '../../graph/extractor.js';
import { makePlace, type Span, type TextFile } from '../../source/place.js';
import { addFields } from './add.js';
import { alterField } from './alter.js';
import { annotateMessage } from './annotate.js';
import { readFieldType, valueType } from './types.js';

interface NamedType extends Parsed<ProtoFile> {
  /** Absent for an enum. */
  id?: string;
}

const read = createReader<ProtoFile>({
  name: 'Protobuf',
  mayBe: () => true,
  mustBe: () => true,
  parse: ({ text }) => parseProto(text),
});

const qualify = (proto: ProtoFile, { name }: ProtoBlock) => (proto.package ? `${proto.package}.${name}` : name);
const identify = ({ repo, path }: TextFile, { name }: ProtoBlock) => `protobuf:${repo}:${path}#${name}`;
const importsPath = (imported: string, path: string) => `/${path}`.endsWith(`/${imported}`);

const isVisible = (from: Parsed<ProtoFile>, { file }: NamedType) =>
  file === from.file || from.tree.imports.some(({ path }) => importsPath(path, file.path));

function indexTypes(files: Parsed<ProtoFile>[]): Map<string, NamedType[]> {
  const types = new Map<string, NamedType[]>();
  for (const parsed of files) {
    const add = (block: ProtoBlock, id?: string) => {
      const name = qualify(parsed.tree, block);
      types.set(name, types.get(name) ?? []);
      types.get(name)?.push({ ...parsed, id });
    };
    for (const message of parsed.tree.messages) add(message, identify(parsed.file, message));
    for (const block of parsed.tree.enums) add(block);
  }
  return types;
}

/** Looks from the innermost scope outwards, as `protoc` does. */
function resolveType(types: Map<string, NamedType[]>, from: Parsed<ProtoFile>, scope: string, name: string) {
  const parts = name.startsWith('.') ? [] : scope.split('.');
  const candidates = Array.from({ length: parts.length + 1 }, (_, up) =>
    [...parts.slice(0, parts.length - up), name.replace(/^\./, '')].join('.'),
  ).map((full) => types.get(full) ?? []);
  for (const found of candidates) {
    const visible = found.find(({ file }) => file === from.file) ?? found.find((type) => isVisible(from, type));
    if (visible) return visible;
  }
  // It may come through an `import public`.
  return candidates.find((found) => found.length === 1)?.[0];
}

/** How a file would import another. Import paths start at a root that only the imports there are can show. */
function findImportPath(files: Parsed<ProtoFile>[], { path }: TextFile): string | undefined {
  const imports = files.flatMap(({ tree }) => tree.imports.map((imported) => imported.path));
  const folder = posix.dirname(path);
  const sibling = imports.find((imported) => imported.includes('/') && importsPath(posix.dirname(imported), folder));
  return (
    imports.find((imported) => importsPath(imported, path)) ??
    (sibling && posix.join(sibling, '..', posix.basename(path)))
  );
}

export const protobuf: Extractor = {
  name: 'protobuf',
  reads: 'records',
  async extract(repository, taken) {
    const { parsed, unknowns } = await read(repository, listPaths(repository, taken, /\.proto$/));
    const extracted: Extracted = { paths: parsed.map(({ file }) => file.path), definitions: [], lists: [], unknowns };
    if (!parsed.length) return extracted;
    const types = indexTypes(parsed);
    for (const from of parsed) {
      const { file, tree: proto } = from;
      const place = ({ start, end }: Span) => makePlace(file, start, end);
      for (const message of proto.messages) {
        const [id, qualified] = [identify(file, message), qualify(proto, message)];
        const name = message.name.slice(message.name.lastIndexOf('.') + 1);
        const findType = (written: string) => {
          const found = resolveType(types, from, qualified, written);
          if (!found || isVisible(from, found)) return found && {};
          const missingImport = findImportPath(parsed, found.file);
          return missingImport ? { missingImport } : undefined;
        };
        const columns = message.members.map((member): ListedColumn => {
          const type = readFieldType(member);
          const record = type ? undefined : resolveType(types, from, qualified, valueType(member.type))?.id;
          return { name: member.name, place: place(member.nameSpan), type, record };
        });
        const aliases = otherNames(name, [qualified, message.name]);
        extracted.definitions.push({
          id,
          kind: 'message',
          name,
          aliases,
          place: place(message),
          annotator: annotateMessage(file, message),
        });
        extracted.lists.push({
          relation: id,
          role: 'declares',
          label: `the message ${message.name}`,
          place: place(message),
          columns,
          reserved: message.reservedNames.map((reserved) => ({ name: reserved.name, place: place(reserved) })),
          alter: (change) =>
            change.does === 'copy'
              ? addOrRefuse(() =>
                  addFields(file, { proto, message, findType }, [{ name: change.to, nullable: true }], change.name),
                )
              : alterField(file, { proto, message }, change),
          add: (added, like) => addOrRefuse(() => addFields(file, { proto, message, findType }, added, like)),
        });
      }
    }
    return extracted;
  },
};
