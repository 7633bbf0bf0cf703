import { planSteps } from '../../../activities/rollout/index.js';
import { orderSteps } from '../../../activities/rollout/plan/order.js';
import { changeOf, deciding, flowsOf } from '../compatibility/change.js';

/** `dialect` is what the workspace states for every repository. */
export async function planFor(changes, { dialect, ...intent } = {}) {
  const dialects = Object.fromEntries(changes.map(({ after }) => [after.repo, dialect]));
  return planSteps(changes, { decisions: deciding(), dialects, ...intent }, await flowsOf(changes, dialect));
}

export const stepsFor = async (changes, intent) => orderSteps([], await planFor(changes, intent), () => undefined);

/** In a text, `«new»` is what the change adds, and `«old→new»` what it replaces. */
export const asBefore = (text) => text.replace(/«(?:([^»→]*)→)?[^»]*»/g, '$1');
export const asAfter = (text) => text.replace(/«(?:[^»→]*→)?([^»]*)»/g, '$1');

export function edit(files, repo) {
  const version = (side) => Object.fromEntries(Object.entries(files).map(([path, text]) => [path, side(text)]));
  return changeOf(version(asBefore), version(asAfter), repo);
}

export const editing = async (files, intent) => stepsFor([await edit(files)], intent);
