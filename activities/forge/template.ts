import type { Tree } from '../store/tree.js';
import { withoutClosing } from '../text/markdown.js';
import { FORGES } from './forges/index.js';

const TEMPLATES = Object.values(FORGES)
  .sort((a, b) => a.name.localeCompare(b.name, 'en'))
  .map(({ templates }) => templates);

/** Where the forges look, in order: each in its own folder, and then where all do. */
const PLACES = [
  ...TEMPLATES.map((templates) => templates.default),
  /^pull_request_template(?:\.md|\.txt)?$/i,
  /^docs\/pull_request_template(?:\.md|\.txt)?$/i,
];

/** The repository's own template for pull requests, if it has one or says which of several is the default. */
export async function findPullRequestTemplate(tree: Tree): Promise<string | undefined> {
  const paths = await tree.paths();
  const several = paths.filter((path) => TEMPLATES.some(({ choices }) => choices?.test(path)));
  const [path] = [
    ...PLACES.flatMap((place) => paths.filter((each) => place.test(each))),
    ...several.filter((each) => /\/default\.md$/i.test(each)),
    ...(several.length === 1 ? several : []),
  ];
  const file = path && (await tree.read(path));
  return file ? new TextDecoder().decode(file) : undefined;
}

export type Topic = 'what' | 'why' | 'testing' | 'rollout' | 'related';

/** What a heading asks for. The first that fits counts, so "How was this change tested?" is not about what changed. */
const HEADINGS: [RegExp, Topic | undefined][] = [
  [/check ?list|\b(?:type|kind)s? of\b|screenshot|release note|changelog|breaking/i, undefined],
  [/\btest|verif|validat|\bQA\b/i, 'testing'],
  [/roll ?-?out|deploy|release|migrat|merge plan/i, 'rollout'],
  [/(?:related|dependent|linked|other) (?:pull|merge|PRs?|MRs?)\b|depends on/i, 'related'],
  [/\bwhat\b|summary|descri|overview/i, 'what'],
  [/\bwhy\b|motivation|context|reason|background|purpose/i, 'why'],
  [/\bchanges?\b/i, 'what'],
];

/** Comments and fenced code, which hold no headings, and then headings: with `#`, in bold or underlined. */
const PARTS =
  /<!--[\s\S]*?(?<commentEnd>-->|(?![\s\S]))|^ {0,3}(?<fence>`{3,}|~{3,})[\s\S]*?(?:\n {0,3}(?<fenceEnd>\k<fence>)|(?![\s\S]))|^(?<heading>#{1,6} (?:(?!<!--).|<!--(?:(?!-->).)*-->)+$|\*\*[^*\n]+\*\*:? *$|\w.*\n(?:===+|---+) *$)/gm;

/** Puts each answer under the first heading that asks for it, and says which found one. */
export function fillTemplate(template: string, answers: Partial<Record<Topic, string>>) {
  const answered = new Set<Topic>();
  const blank = withoutClosing(template.replace(/\r\n?/g, '\n'))
    .replace(/^---\n(?:\w+:.*\n(?:[ -].*\n)*?)+---\n/, '')
    // A box is a person's word, and Fieldwork cannot tell what it would be vouching for.
    .replace(/^([ \t>]*(?:[-*+]|\d+[.)]) +)\[x\]/gim, '$1[ ]');
  const markdown = blank.replace(PARTS, (part: string, ...rest) => {
    const { commentEnd, fence, fenceEnd, heading }: Record<string, string | undefined> = rest.at(-1);
    // Left open, either would swallow all that follows the template.
    if (commentEnd === '') return `${part}-->`;
    if (fence && !fenceEnd) return `${part}\n${fence}`;
    const topic = heading && HEADINGS.find(([pattern]) => pattern.test(heading))?.[1];
    if (!topic || !answers[topic] || answered.has(topic)) return part;
    answered.add(topic);
    return `${part}\n\n${answers[topic]}\n`;
  });
  return { markdown: markdown.trim(), answered };
}
