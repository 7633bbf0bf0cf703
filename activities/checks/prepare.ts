import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BadInput } from '../../contracts/bad-input.js';
import type { Command } from '../../contracts/command.js';
import { hash } from '../store/hash.js';
import type { Tree } from '../store/tree.js';
import { checkOut } from './checkout.js';
import type { CommandContext } from './context.js';
import { cutExcerpt } from './excerpt.js';
import { executeIn } from './execute.js';
import { keepLog } from './keep-log.js';
import { type Kept, keep, loadKept, restore, sweep } from './kept.js';
import { ensureFolder, remove, statEntry } from './sandbox/folders.js';
import { setUpOnce } from './set-up-once.js';
import type { Slot } from './slots.js';

const NOTHING_TRACKED = new Map();

const getRepo = (context: CommandContext, tree: Tree) => context.workspace.repos.find(({ name }) => name === tree.repo);
const openBase = (context: CommandContext, tree: Tree) => context.bases.find(({ repo }) => repo === tree.repo) ?? tree;
const toSetUp = (context: CommandContext, tree: Tree) =>
  context.setUpOn?.find(({ repo }) => repo === tree.repo) ?? openBase(context, tree);
const homeBackup = (slot: Slot) => join(slot.kept, 'home');

/** Named after all that a set-up's results depend on, so that a change to any of it finds nothing kept. */
function getBackup(context: CommandContext, slot: Slot, tree: Tree): string {
  const causes = [toSetUp(context, tree).commit, getRepo(context, tree)?.setup, context.sandbox];
  return join(slot.kept, 'repos', tree.repo, hash(causes).slice(0, 16));
}

export const findKept = (context: CommandContext, slot: Slot, tree: Tree): Promise<Kept> =>
  loadKept(getBackup(context, slot, tree));

/** Leaves nothing of the command before: the slot holds `trees`, and what set-up made. */
async function reset(context: CommandContext, slot: Slot, trees: Tree[]): Promise<void> {
  await ensureFolder(slot.repos);
  const strays = (await readdir(slot.repos)).filter((name) => !trees.some(({ repo }) => repo === name));
  await Promise.all([slot.tmp, slot.decisions, ...strays.map((name) => join(slot.repos, name))].map(remove));
  await mkdir(slot.tmp);
  await writeFile(slot.decisions, JSON.stringify(context.decisions ?? {}, null, 2));
  const home = await loadKept(homeBackup(slot));
  await restore(slot.home, home, NOTHING_TRACKED, await sweep(slot.home, home, NOTHING_TRACKED));
  for (const tree of trees) {
    await checkOut(
      slot,
      openBase(context, tree),
      tree,
      await findKept(context, slot, tree),
      getRepo(context, tree)?.base,
    );
  }
}

/** Set-up has the network, so it sees only base commits and raised pins, which hold nothing that a model wrote. */
async function setUp(context: CommandContext, slot: Slot, base: Tree, setup: Command): Promise<void> {
  await remove(join(slot.kept, 'repos', base.repo));
  const bases = context.bases.map((each) => toSetUp(context, each));
  await reset({ ...context, bases, decisions: {} }, slot, bases);
  const run = await executeIn(context, slot, setup, { repo: base.repo, isSetup: true });
  if (!run.passed) {
    const advice = 'Mend its "setup" in the workspace file, and run again.';
    const whole = await keepLog(context.home, `${base.repo}-setup`, run.log);
    throw new BadInput(
      `The set-up of ${base.repo} failed on its base commit. ${advice}\n${cutExcerpt(run.log)}\n${whole}`,
    );
  }
  // The home folder holds something of every set-up: if keeping it is cut short, all of them must run again.
  const unfinished = join(slot.kept, 'unfinished');
  await mkdir(unfinished, { recursive: true });
  await keep(slot.home, homeBackup(slot), NOTHING_TRACKED);
  await keep(join(slot.repos, base.repo), getBackup(context, slot, base), await toSetUp(context, base).entries());
  await remove(unfinished);
}

async function build(context: CommandContext, slot: Slot): Promise<void> {
  if (await statEntry(join(slot.kept, 'unfinished'))) await remove(slot.kept);
  const wanted = context.bases.flatMap((base) => {
    const setup = getRepo(context, base)?.setup;
    return setup ? { base, setup, backup: getBackup(context, slot, base) } : [];
  });
  const setUpAll = async () => {
    for (const { base, setup, backup } of wanted)
      if (!(await statEntry(backup))) await setUp(context, slot, base, setup);
  };
  const backups = wanted.map(({ backup }) => backup);
  await (context.sandbox ? setUpOnce(slot, backups, setUpAll) : setUpAll());
  await reset(context, slot, context.trees);
}

/** Readies a slot for a command. One that a crash or a full disk left half-made is built again from nothing. */
export async function prepareSlot(context: CommandContext, slot: Slot): Promise<void> {
  try {
    await build(context, slot);
  } catch (error) {
    slot.signal.throwIfAborted();
    if (error instanceof BadInput) throw error;
    for (const folder of [slot.kept, slot.git, slot.repos, slot.home]) await remove(folder);
    await build(context, slot);
  }
}
