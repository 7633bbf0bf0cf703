/** Liquibase's changelogs say the same in XML, YAML and JSON. This reads each as elements, and writes the first two. */
import { parseXml, XmlElement, XmlError } from '@rgrove/parse-xml';
import { isMap, isScalar, isSeq, stringify, type YAMLMap } from 'yaml';
import { parseYamlDocument } from '../../syntax/yaml-documents.js';
import { indent } from './files.js';
import type { TextFile } from './tool.js';

export interface Element {
  name: string;
  attributes: Record<string, string | number | boolean | undefined>;
  children?: Element[];
}

export interface PlacedElement extends Element {
  start: number;
  end: number;
  children: PlacedElement[];
}

/** The lists that hold an element's children in YAML. */
const LISTS: Record<string, string> = { changeSet: 'changes', addColumn: 'columns' };

const readXml = ({ name, attributes, children, start, end }: XmlElement): PlacedElement => ({
  name,
  attributes,
  start,
  end,
  children: children.flatMap((child) => (child instanceof XmlElement ? readXml(child) : [])),
});

function readYaml(map: YAMLMap, text: string): PlacedElement[] {
  const readAll = (node: unknown): PlacedElement[] =>
    isSeq(node) ? node.items.flatMap(readAll) : isMap(node) ? readYaml(node, text) : [];
  return map.items.flatMap(({ key, value }) => {
    if (!isScalar(key) || !(isMap(value) || isSeq(value))) return [];
    const name = String(key.value);
    if (name === 'changes' || name === 'columns') return readAll(value);
    const pairs = isMap(value) ? value.items : [];
    const attributes = Object.fromEntries(
      pairs.flatMap((pair) => (isScalar(pair.value) ? [[String(pair.key), String(pair.value.value)]] : [])),
    );
    const start = key.range?.[0] ?? 0;
    return {
      name,
      attributes,
      start,
      end: start + text.slice(start, value.range?.[1]).trimEnd().length,
      children: readAll(value),
    };
  });
}

/** The change sets and includes of a changelog. None, if it does not parse. */
export function readChangelog({ path, text }: TextFile): PlacedElement[] {
  if (!path.endsWith('.xml')) {
    const { contents, errors } = parseYamlDocument(text, { uniqueKeys: false });
    const roots = isMap(contents) && !errors.length ? readYaml(contents, text) : [];
    return roots.find(({ name }) => name === 'databaseChangeLog')?.children ?? [];
  }
  try {
    const { root } = parseXml(text, { includeOffsets: true, ignoreUndefinedEntities: true });
    return root?.name === 'databaseChangeLog' ? readXml(root).children : [];
  } catch (error) {
    if (error instanceof XmlError) return [];
    throw error;
  }
}

const listGiven = ({ attributes }: Element) => Object.entries(attributes).filter(([, value]) => value !== undefined);

export function writeXml(element: Element): string[] {
  const quote = (value: unknown) => String(value).replace(/[&<>"\n\r\t]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const opening = [element.name, ...listGiven(element).map(([name, value]) => `${name}="${quote(value)}"`)].join(' ');
  const inner = element.children?.flatMap(writeXml) ?? [];
  return inner.length ? [`<${opening}>`, ...indent(inner, '    '), `</${element.name}>`] : [`<${opening}/>`];
}

function toData(element: Element): object {
  const { name, children = [] } = element;
  if (name === 'rollback') return { rollback: children.map(toData) };
  const list = LISTS[name];
  const listed = list ? children.filter((child) => child.name !== 'rollback') : [];
  const keyed = children.filter((child) => !listed.includes(child)).map(toData);
  return {
    [name]: Object.assign(Object.fromEntries(listGiven(element)), list && { [list]: listed.map(toData) }, ...keyed),
  };
}

export const writeYaml = (element: Element) =>
  stringify([toData(element)], { version: '1.1', lineWidth: 0 })
    .trimEnd()
    .split('\n');
