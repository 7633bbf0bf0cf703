import { type GoalName, nameGoal, type Template } from '../../contracts/template.js';
import { copyPrecedent } from '../copy/precedent.js';
import { added } from './added.js';
import { agreed } from './agreed.js';
import { backfilled } from './backfilled.js';
import { classified } from './classified.js';
import { covered } from './covered.js';
import { deprecated } from './deprecated.js';
import { described } from './described.js';
import { doubled } from './doubled.js';
import type { Goal } from './goal.js';
import { gone } from './gone.js';
import { marked } from './marked.js';
import { merged } from './merged.js';
import { monitored } from './monitored.js';
import { moved } from './moved.js';
import { onboarded } from './onboarded.js';
import { renamed } from './renamed.js';
import { tested } from './tested.js';
import { typed } from './typed.js';

export const GOALS: Record<GoalName, Goal> = {
  added,
  onboarded,
  gone,
  renamed,
  doubled,
  moved,
  typed,
  deprecated,
  classified,
  described,
  tested,
  monitored,
  backfilled,
  marked,
  covered,
  agreed,
  merged,
};

/** A template that names its goal by `alreadyThere.rule` has no draft but the copy of its precedent. */
export function getGoal(template: Template): Goal {
  const goal = GOALS[nameGoal(template)];
  return template.alreadyThere.rule ? { ...goal, draft: copyPrecedent } : goal;
}
