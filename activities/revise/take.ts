import { BadInput } from '../../contracts/bad-input.js';
import { type FileRef, fileKey } from '../../contracts/site.js';
import { listDrops, readBlocks, recallEdit } from '../corrections/drops.js';
import { adopt, findStage } from '../owners/choose.js';
import { whyLocked } from '../owners/send.js';
import { type Drop, moveTo, openTree, setDrops } from '../state/change.js';
import { extendDecisions } from '../state/decisions.js';
import { addLesson, dropLessons, dropWaivers } from '../state/people.js';
import { getSpecialistName, makeStamp, openCommit } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { restoreSite, type TrackedSite, takeSite } from '../state/sites.js';
import { commitFiles, commitFrom } from '../store/commit.js';
import { applyBlocks, followLine, touches } from '../text/blocks.js';
import { listSome, type Named } from './places.js';

type TakeRun = Run<'sites' | 'decisions' | 'change' | 'people'>;

const ASKED = 'A person asks for the change here. ';

/** A site that has no edit yet, or whose edit was dropped. */
export const canBeTaken = ({ origin, outcome, byPerson }: TrackedSite) =>
  byPerson === 'dropped' || (origin !== 'check' && origin !== 'compatibility' && outcome !== 'changed');

async function putBack(run: TakeRun, drop: Drop, label: string): Promise<void> {
  const { repo, path } = drop;
  const { old, edit } = await recallEdit(run, drop);
  const now = openTree(run, repo);
  const { blocks } = await readBlocks(openCommit(run, repo, drop.base), now, path);
  if (edit && (blocks.some((block) => touches(block, edit)) || !(await now.read(path))))
    throw new BadInput(`${label}: those lines have changed since the edit was dropped. Make it on the branch.`);
  const stamp = makeStamp(run, 'Put back');
  const restored = edit
    ? commitFiles(now, [{ path, content: applyBlocks(old, [...blocks, edit]) }], stamp)
    : commitFrom(now, openCommit(run, repo, drop.had), stamp, [path]);
  await moveTo(run, await restored);
  const others = (run.change.dropped ?? []).filter((each) => each !== drop);
  for (const other of others) other.isWhole &&= fileKey(other) !== fileKey(drop);
  setDrops(run, others);
  for (const site of run.sites.all.filter(({ id }) => drop.sites.includes(id))) restoreSite(site);
}

async function takeUp(run: TakeRun, site: TrackedSite, label: string): Promise<void> {
  const { repo, path } = site;
  const locked = whyLocked(run, site) ?? (site.generated ? 'It is generated: change its source instead.' : undefined);
  if (locked) throw new BadInput(`${label}: Fieldwork may not edit ${fileKey(site)}. ${locked}`);
  const owner = site.owner && site.origin === 'task' ? site.owner : await adopt(run, site);
  const now = openTree(run, repo);
  // The flow drafts from the commit that was searched, and all else from the file as it is.
  const { blocks } = site.inFlow ? { blocks: [] } : await readBlocks(openCommit(run, repo, site.at), now, path);
  extendDecisions(run, repo);
  takeSite(site, {
    owner,
    stage: site.origin === 'task' ? site.stage : findStage(run, owner),
    reason: `${ASKED}${site.reason.replace(ASKED, '')}`,
    ...(blocks.length > 0 && { line: followLine(blocks, site.line), at: now.commit }),
  });
  const specialist = getSpecialistName(owner);
  addLesson(run, { kind: 'correction', rule: 'take', specialist, knowledge: [], repo, path, text: fileKey(site) });
}

/** What a person said against the change in a file no longer holds, and teaches nothing. */
function withdraw(run: TakeRun, file: FileRef): void {
  const withdrawn = listDrops(run, file).length ? ['skip'] : ['skip', 'drop'];
  dropWaivers(run, file);
  dropLessons(run, ({ repo, path, rule = '' }) => repo === file.repo && path === file.path && withdrawn.includes(rule));
}

/** Puts dropped edits back, and makes skipped or open sites due. */
export async function takeSites(run: TakeRun, { label, files, line }: Named): Promise<void> {
  const wasDropped = run.sites.all.filter(({ byPerson }) => byPerson === 'dropped');
  for (const file of files) {
    const isHere = (other: FileRef) => fileKey(other) === fileKey(file);
    const inFile = run.sites.all.filter((site) => isHere(site) && canBeTaken(site));
    const chosen = inFile.filter((site) => line === undefined || site.line === line);
    if (!chosen.length && line !== undefined) {
      const lines = listSome(inFile.map((site) => site.line).sort((a, b) => a - b));
      throw new BadInput(
        `${label}: no site is skipped or open at that line.${lines && ` The file's are at ${lines}.`}`,
      );
    }
    // A site's edit may be in another file, such as a new migration.
    const drops = (run.change.dropped ?? []).filter(
      (drop) => (isHere(drop) && line === undefined) || chosen.some(({ id }) => drop.sites.includes(id)),
    );
    for (const drop of drops) await putBack(run, drop, label);
    for (const each of [file, ...drops]) withdraw(run, each);
    // A file's name takes back its drop, and says nothing of the sites that it had besides.
    const hadDrop = drops.length > 0 || wasDropped.some((site) => isHere(site) && line === undefined);
    for (const site of hadDrop ? [] : chosen) {
      if (listDrops(run, file).some(({ isWhole }) => isWhole))
        throw new BadInput(
          `${label}: the file was dropped as a whole. Leave the line out to put its edits back first.`,
        );
      await takeUp(run, site, label);
    }
  }
}
