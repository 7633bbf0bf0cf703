import { type PartRef, partKey } from '../../contracts/merge-order.js';
import { sayUncounted } from '../../contracts/report.js';
import { type CheckResult, checkKey, type Result } from '../../contracts/result.js';
import { fieldText } from '../text/field.js';
import { block, code, text } from '../text/markdown.js';
import { phrase } from '../text/phrase.js';
import { fillTemplate, type Topic } from './template.js';

/** `repo` and `part` say which pull request this is. */
interface BodyInput extends PartRef {
  result: Result;
  /** What must happen before it is merged. */
  waitsFor?: string[];
  /** The run's other pull requests. */
  others: (PartRef & { url: string })[];
  /** The repository's own template for pull requests. */
  template?: string;
}

interface Section {
  title: string;
  markdown: string;
  /** The heading of a repository's template that it answers. */
  topic?: Topic;
}

/** A long list would push the later sections past the forge's limit. */
const MOST_ITEMS = 50;

function writeList(items: string[], numbered = false): string {
  const more = items.length - MOST_ITEMS;
  const shown =
    more > 0 ? [...items.slice(0, MOST_ITEMS), `and ${more} more, which \`fieldwork status\` lists`] : items;
  return shown
    .map((item, index) => {
      const bullet = numbered ? `${index + 1}. ` : '- ';
      return bullet + item.replaceAll('\n', `\n${' '.repeat(bullet.length)}`);
    })
    .join('\n');
}

/** What a reviewer needs to judge one repository's part of a run, what is most likely to surprise them first. */
export function writePullRequestBody({ result, repo, part, waitsFor = [], others, template = '' }: BodyInput): string {
  const departures = result.decisions.notes.filter(({ kind }) => kind === 'departure');
  const top: Section[] = [
    { title: 'Before this is merged, wait for', markdown: writeList(waitsFor.map(text)) },
    {
      title: 'Departures from the request',
      markdown: writeList(departures.map((note) => `${text(note.text)} (${text(note.by)})`)),
    },
    { title: 'Warnings', markdown: writeList(result.warnings.map(text)) },
  ];
  const sections: Section[] = [
    { title: 'Request', markdown: writeRequest(result), topic: 'what' },
    { title: 'Decisions', markdown: writeDecisions(result, repo) },
    { title: 'Evidence', markdown: writeEvidence(result, repo) },
    { title: 'Checks', markdown: writeChecks(result), topic: 'testing' },
    { title: 'Open sites', markdown: writeOpenSites(result, repo) },
    { title: 'Review', markdown: writeReview(result) },
    { title: 'Out of sight', markdown: writeList(result.outOfSight.map(text)) },
    { title: 'Rollout', markdown: writeRollout(result), topic: 'rollout' },
    {
      title: 'Pull requests, in merge order',
      markdown: writeMergeOrder(result, { repo, part }, others),
      topic: 'related',
    },
  ];
  const answers = Object.fromEntries(sections.map(({ topic, markdown }) => [topic, markdown]));
  const filled = fillTemplate(template, { ...answers, why: writeReasons(result) });
  const headed = ({ title, markdown }: Section) => markdown && `## ${title}\n\n${markdown}`;
  return phrase(
    '\n\n',
    `**${result.verified ? 'Verified' : 'Not verified'}.** ${text(result.summary)}`,
    ...top.map(headed),
    filled.markdown,
    ...sections.filter(({ topic }) => !topic || !filled.answered.has(topic)).map(headed),
    `Made by Fieldwork, in the run ${code(result.runId)}.`,
  );
}

const literal = (value: unknown) => code(typeof value === 'string' ? value : JSON.stringify(value));

function writeRequest({ request: { fields = [], ...inputs } }: Result): string {
  const given = Object.entries(inputs).filter(([, value]) => value !== undefined);
  return writeList([
    ...given.map(([key, value]) => `${text(key)}: ${[value].flat().map(literal).join(', ')}`),
    ...fields.map((field) =>
      phrase('. ', `field ${fieldText(field, code)}`, field.description && text(field.description)),
    ),
  ]);
}

function writeReasons({ request: { reason, fields = [] } }: Result): string {
  const meanings = fields.flatMap(({ name, description }) =>
    description ? [`${code(name)}: ${text(description)}`] : [],
  );
  return (
    writeList([...(typeof reason === 'string' ? [text(reason)] : []), ...meanings]) || 'The request gives no reason.'
  );
}

function writeDecisions({ decisions: { precedent, fields, notes } }: Result, repo: string): string {
  return writeList([
    ...(precedent ? [phrase(' ', `Follows the route of ${code(precedent.name)}.`, text(precedent.reason ?? ''))] : []),
    ...fields.filter((field) => field.repo === repo).map((field) => fieldText(field, code)),
    ...notes
      .filter(({ kind }) => kind !== 'departure')
      .map((note) => `${note.kind} by ${text(note.by)}: ${text(note.text)}`),
  ]);
}

const OUTCOMES = { passed: 'passed', failed: '**failed**', 'not-run': '**did not run**' };

function writeEvidence({ evidence: all = [] }: Result, repo: string): string {
  const marks = { passed: '', failed: '**Failed.** ', unknown: '**Not known.** ' };
  return writeList(
    all.map((each) => `${marks[each.outcome]}${each.repo === repo ? '' : `In ${code(each.repo)}: `}${text(each.text)}`),
  );
}

function describeCheck(check: CheckResult): string {
  const { outcome, alreadyFailing, flaky, pending, excerpt } = check;
  const remark = phrase(
    ', ',
    pending ? `**${sayUncounted(check)}.** ${text(pending)}` : OUTCOMES[outcome],
    alreadyFailing && 'as it does on the base',
    flaky && !pending && 'on a second try',
  );
  return phrase('\n', `${code(checkKey(check))} ${remark}`, outcome !== 'passed' && excerpt && block(excerpt));
}

function writeChecks({ runId, checks: all, proof, repos, verified }: Result): string {
  const unchecked = repos.filter(({ name }) => !all.some(({ repo }) => repo === name));
  const listsProof = all.some(({ repo, name }) => !repo && name === 'proof');
  const items = [
    ...all.filter(({ outcome, pending }) => outcome !== 'passed' || pending).map(describeCheck),
    ...(all.some(({ excerpt }) => excerpt?.includes('…'))
      ? [`${code(`fieldwork logs ${runId}`)} prints a cut log whole`]
      : []),
    ...unchecked.map(({ name }) => `${code(name)} **has no checks**`),
    ...all.filter(({ outcome, pending }) => outcome === 'passed' && !pending).map(describeCheck),
    ...(proof === 'not-run' || listsProof
      ? []
      : [`The proof, which follows a sample value to the far end, ${OUTCOMES[proof]}`]),
  ];
  const verdict = verified
    ? 'Every changed repository has checks, and all passed on the final commits.'
    : 'Not every changed repository has passed its checks on the final commit.';
  return phrase('\n\n', verdict, writeList(items));
}

const writePlace = ({ repo, path, line }: { repo: string; path: string; line: number }) =>
  code(`${repo}/${path}:${line}`);

function writeOpenSites({ sites }: Result, repo: string): string {
  const open = sites.filter(({ outcome }) => outcome === 'open');
  const ownFirst = open.sort((a, b) => Number(b.repo === repo) - Number(a.repo === repo));
  return writeList(ownFirst.map((site) => `${writePlace(site)}: ${text(site.reason)}`));
}

function writeReview({ review: { outcome, summary, findings } }: Result): string {
  const verdicts = {
    passed: 'The review passed.',
    findings: 'The review has findings.',
    'not-run': 'No model reviewed this change.',
  };
  const items = findings
    .toSorted((a, b) => Number(a.resolved) - Number(b.resolved))
    .map(
      (finding) => `${finding.resolved ? 'Resolved' : '**Open**'}, ${writePlace(finding)}: ${text(finding.message)}`,
    );
  return phrase('\n\n', phrase(' ', verdicts[outcome], summary && text(summary)), writeList(items));
}

function writeRollout({ rollout: steps }: Result): string {
  const items = steps.map((step) =>
    phrase(
      '\n',
      phrase(' ', text(step.text), step.oldRows && `Old rows: ${text(step.oldRows)}`),
      step.command && block(step.command),
    ),
  );
  return writeList(items, true);
}

function writeMergeOrder({ rollout: steps, repos }: Result, own: PartRef, others: BodyInput['others']): string {
  if (!others.length) return '';
  const merges = steps.filter(({ kind }) => kind === 'merge');
  const order = [...merges.map(partKey), ...repos.map(({ name }) => name), ...others.map(partKey)];
  const escapeUrl = (url: string) =>
    url.replace(/[\s<>()\\]/g, (mark) => encodeURI(mark).replace('(', '%28').replace(')', '%29'));
  const items = [
    ...others.map((other) => ({ key: partKey(other), markdown: `[${text(partKey(other))}](${escapeUrl(other.url)})` })),
    { key: partKey(own), markdown: `${text(partKey(own))} (this one)` },
  ];
  return writeList(
    items.sort((a, b) => order.indexOf(a.key) - order.indexOf(b.key)).map(({ markdown }) => markdown),
    true,
  );
}
