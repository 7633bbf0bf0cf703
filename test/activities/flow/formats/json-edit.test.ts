import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { describe, expect, it } from 'vitest';
import {
  copyObject,
  insertAfter,
  insertElements,
  insertMembers,
  Verbatim,
} from '../../../../activities/flow/formats/json-edit.js';
import { applyEdits } from '../../../../activities/flow/source/place.js';
import { HOSTILE } from '../../../support/hostile.js';

/** What is between « and » is what the edit adds. */
function expectEdit(marked, path, edit) {
  const text = marked.replace(/«.*?»/gs, '');
  const file = { repo: 'repo', path: 'a.json', id: '', text };
  const edits = edit(file, findNodeAtLocation(parseTree(text), path));
  expect(applyEdits(text, edits)).toBe(marked.replace(/[«»]/g, ''));
}

describe('adding to JSON', () => {
  it.each([
    ['on one line', '["a"«, "n"», "b"]'],
    ['with no spaces', '["a"«,"n"»,"b"]'],
    ['that is alone', '[\n\t"a"«,\n\t"n"»\n]'],
    ['with CRLF', '[\r\n  "a"«,\r\n  "n"»\r\n]'],
    ['with leading commas', '[ "a"«\n, "n"»\n, "b"\n]'],
    ['with a comment', '[\n  "a", // the first«\n  "n",»\n  "b"\n]'],
    ['that is last, with a comment', '[\n  "a"«,» // the last«\n  "n"»\n]'],
  ])('follows an element %s', (_, marked) =>
    expectEdit(marked, [0], (file, node) => insertElements(file, node, ['n'])),
  );

  it.each([
    '{"a":{"x":1}«,"n":{"y":[1,2]}»}',
    '{\n  "a" : { "x" : 1 }«,\n  "n" : { "y" : [1, 2] }»\n}',
    '{\r\n\t"a": {\r\n\t\t"x": 1\r\n\t}«,\r\n\t"n": {\r\n\t\t"y": [1, 2]\r\n\t}»\r\n}',
  ])('lays a member out as its neighbour in %j', (marked) =>
    expectEdit(marked, ['a'], (file, node) => insertMembers(file, node, { n: { y: [1, 2] } })),
  );

  it.each([
    '[{"name": "a", "size": 1.0, "doc": "A"}«, {"name": "n", "size": 1.0, "mode": [ 1 ]}»]',
    '[ {\n  "name" : "a",\n  "doc" : "A"\n}«, {\n  "name" : "n",\n  "mode" : [ 1 ]\n}» ]',
  ])('copies an object with values changed, dropped and appended in %j', (marked) =>
    expectEdit(marked, [0], (file, node) =>
      insertAfter(file, node, [
        copyObject(file.text, node, { name: 'n', doc: undefined, mode: new Verbatim('[ 1 ]') }),
      ]),
    ),
  );

  it('keeps any text a string', () => {
    const text = '["a"]';
    const edits = insertElements({ repo: '', path: '', id: '', text }, parseTree(text).children[0], HOSTILE);
    expect(JSON.parse(applyEdits(text, edits))).toEqual(['a', ...HOSTILE]);
  });
});
