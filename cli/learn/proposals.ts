import { join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { writeWhole } from '../../activities/store/files.js';
import { hash } from '../../activities/store/hash.js';
import { readKnowledge, readSpecialists } from '../../activities/workspace/pages.js';
import type { Result } from '../../contracts/result.js';
import type { Specialist } from '../../contracts/specialist.js';
import { type Group, groupObservations, hashObservation, listRuns } from './groups.js';
import { type Observation, observeRun, unique } from './observations.js';
import { applyEdit, choosePage, findMarks, locatePage, marked, type PageEdit, type Pages, readPages } from './pages.js';
import { shortened, wordLesson } from './wording.js';

export interface Proposal {
  /** A digest of the edits, so that accepting it can apply nothing but what was shown. */
  id: string;
  kind: Observation['kind'];
  specialists: string[];
  edits: PageEdit[];
  diff: string;
  evidence: { runs: string[]; count: number; excerpts: { runId: string; text: string }[] };
}

const EXCERPTS = 3;

function planEdits(group: Group, specialists: Specialist[], pages: Pages): PageEdit[] {
  const line = marked(wordLesson(group), hashObservation(group[0]));
  const places = specialists.flatMap((specialist) => {
    const own = group.filter((each) => each.specialists.includes(specialist.name));
    const paths = own.flatMap((each) => each.paths);
    return choosePage(specialist, paths, pages) ?? [];
  });
  return unique(places.map(({ page }) => page)).map((page) => ({
    page,
    line,
    paths: unique(places.filter((place) => place.page === page).flatMap(({ paths }) => paths)),
  }));
}

/** A page that is first copied from the package is shown against the package's, so that the new line stands out. */
function renderDiff(edit: PageEdit, pages: Pages, folder: string): string {
  const path = locatePage(edit.page);
  const { file = '/dev/null', text } = pages.get(edit.page) ?? {};
  const from = file === join(folder, path) ? `a/${path}` : file;
  const options = { context: 1, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(from, `b/${path}`, text ?? '', applyEdit(text, edit), undefined, undefined, options);
}

function collectEvidence(group: Group): Proposal['evidence'] {
  const excerpts = group
    .map(({ runId, text }) => ({ runId, text: shortened(text) }))
    .filter(({ text }, index, all) => all.findIndex((other) => other.text === text) === index);
  return { runs: listRuns(group), count: group.length, excerpts: excerpts.slice(0, EXCERPTS) };
}

/** What the results, oldest first, teach that the knowledge of the workspace in `folder` does not hold yet. */
export async function propose(results: Result[], folder: string): Promise<Proposal[]> {
  // A page that no run could load is refused here, by name and line, rather than added to.
  await readKnowledge(folder);
  const [all, pages] = await Promise.all([readSpecialists(folder), readPages(folder)]);
  const learnt = findMarks(pages);
  return groupObservations(results.flatMap(observeRun))
    .filter((group) => !group.some((each) => learnt.has(hashObservation(each))))
    .map((group) => {
      const specialists = all.filter(({ name }) => group.some((each) => each.specialists.includes(name)));
      const edits = planEdits(group, specialists, pages);
      return {
        id: hash(edits).slice(0, 10),
        kind: group[0].kind,
        specialists: specialists.map(({ name }) => name),
        edits,
        diff: edits.map((edit) => renderDiff(edit, pages, folder)).join(''),
        evidence: collectEvidence(group),
      };
    })
    .filter(({ edits }) => edits.length);
}

/** Applies a proposal to the pages as they now stand, and gives the files that it wrote. */
export async function accept({ edits }: Proposal, folder: string): Promise<string[]> {
  const pages = await readPages(folder);
  for (const edit of edits)
    await writeWhole(join(folder, locatePage(edit.page)), applyEdit(pages.get(edit.page)?.text, edit));
  return edits.map(({ page }) => locatePage(page));
}
