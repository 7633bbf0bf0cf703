import { shellWord } from '../../syntax/shell.js';
import { getStem } from '../../syntax/sources.js';
import { joinNames, type Planner, type RepoStep } from '../plan/step.js';
import { findAlteredModels, findProject } from './models.js';
import { FILL_BY_HAND, REFRESH_OR_FILL, requireFill } from './null-checks.js';

const PROJECT_FILE = /(^|\/)(workflow_settings\.yaml|dataform\.json)$/;

const readSetting = (text: string, key: string) => new RegExp(`\\b${key}["']?\\s*:\\s*["']?([\\w.-]+)`).exec(text)?.[1];

const isIncremental = ({ path, text }: { path: string; text: string }) =>
  path.endsWith('.sqlx') && /\btype["']?\s*:\s*["']incremental["']/.test(text);

/** Dataform rebuilds views and tables on every run. An incremental table keeps its columns, unless it is told otherwise. */
export const planDataform: Planner = (diff, change) =>
  findAlteredModels(diff, change, isIncremental).flatMap((model): RepoStep[] => {
    const { path, text, relation, isNew, gained, lost, widened } = model;
    if (isNew) return [];
    // A column that is called `name` may be described further down.
    const name = readSetting(text.split(/\bcolumns\s*:/)[0] ?? '', 'name') ?? getStem(path);
    const policy = readSetting(text, 'onSchemaChange')?.toUpperCase() ?? 'IGNORE';
    const isReshaped = gained.length + lost.length > 0;
    const adapts = !widened && (!isReshaped || policy === 'SYNCHRONIZE' || (policy === 'EXTEND' && !lost.length));
    const outcome = widened
      ? `keeps the old type of ${widened}`
      : !isReshaped
        ? 'applies its changed query only to new rows, and may keep its columns as they are'
        : adapts
          ? `takes its new columns on its next run (onSchemaChange: ${policy})`
          : lost.length || policy === 'FAIL'
            ? 'fails on a normal run, since its columns changed'
            : `never adds ${joinNames(gained)} on a normal run`;
    const subject = `The Dataform incremental table ${name} ${outcome}.`;
    const kept = gained.length ? `Null in ${joinNames(gained)}` : 'As they were';
    const step = { phase: 'fill', path, kind: adapts ? 'backfill' : 'refresh' } as const;
    const isProtected = readSetting(text, 'protected') === 'true';
    const required = requireFill(change.change, relation, gained, isProtected ? FILL_BY_HAND : REFRESH_OR_FILL);
    if (isProtected) {
      const byHand = adapts ? `backfill it by hand${required ? '' : ' if history matters'}` : 'alter its table by hand';
      return [
        {
          ...step,
          kind: adapts ? 'backfill' : 'ddl',
          text: `${subject} It is protected from a full refresh, so ${byHand}.${required ? ` ${required}` : ''}`,
          oldRows: `${kept}.`,
        },
      ];
    }
    const folder = findProject(diff, path, PROJECT_FILE);
    return [
      {
        ...step,
        text: `${subject} ${adapts ? (required ?? 'Refresh it in full only if history matters.') : 'Refresh it in full, after what it reads.'}`,
        command: `dataform run ${folder && `${shellWord(`./${folder}`)} `}--actions ${shellWord(name)} --full-refresh`,
        oldRows: `${kept}, until a full refresh rebuilds them from what the sources still hold.`,
      },
    ];
  });
