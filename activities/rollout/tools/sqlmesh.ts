import { readCode } from '../../syntax/comments.js';
import { shellWord } from '../../syntax/shell.js';
import { joinNames, type Planner, type RepoStep } from '../plan/step.js';
import { type AlteredModel, findAlteredModels, findProject } from './models.js';

const PROJECT_FILE = /(^|\/)config\.(ya?ml|py)$/;

const isModel = (file: { path: string; text: string }) =>
  file.path.endsWith('.py')
    ? /^from sqlmesh\b/m.test(file.text) && /^@model\(/m.test(file.text)
    : file.path.endsWith('.sql') && /^\s*MODEL\s*\(/i.test(readCode(file));

/** With no `name`, a model is named for its folder and its file. */
const readName = ({ path, text }: AlteredModel) =>
  (/\bMODEL\s*\([^;]*?\bname\s+([^\s,)]+)/i.exec(text) ?? /@model\(\s*(?:name\s*=\s*)?["']([^"']+)/.exec(text))?.[1] ??
  path
    .replace(/\.\w+$/, '')
    .split('/')
    .slice(-2)
    .join('.');

/** Such a model's table is altered in place, where others are built again beside the old one. */
const isForwardOnly = ({ text, isNew }: AlteredModel) =>
  !isNew &&
  (/\bforward_only["']?[\s=:]+true\b/i.test(text) ||
    (/\b(SCD_TYPE_2|INCREMENTAL_UNMANAGED|INCREMENTAL_BY_PARTITION)/i.test(text) &&
      !/\bforward_only["']?[\s=:]+false\b/i.test(text)));

/** `sqlmesh run` goes on with the models of the last plan, so a merge alone changes nothing. */
export const planSqlMesh: Planner = (diff, change) => {
  const models = findAlteredModels(diff, change, isModel).map((model) => ({
    ...model,
    folder: findProject(diff, model.path, PROJECT_FILE),
  }));
  return [...new Set(models.map(({ folder }) => folder))].flatMap((folder): RepoStep[] => {
    const own = models.filter((model) => model.folder === folder);
    const plan = `sqlmesh ${folder && `-p ${shellWord(`./${folder}`)} `}plan`;
    const kept = own.filter(isForwardOnly);
    const losing = kept.filter(({ lost }) => lost.length).map(readName);
    const loss = losing.length ? ` It drops columns of ${joinNames(losing)} in place, data and all.` : '';
    return [
      {
        kind: 'refresh',
        phase: 'fill',
        path: own[0]?.path,
        text: `Apply a SQLMesh plan to prod, for ${joinNames(own.map(readName))}: sqlmesh run goes on with the old models until then. Read what it will backfill first.${loss}`,
        command: [plan, ...losing.map((name) => `--allow-destructive-model ${shellWord(name)}`)].join(' '),
        oldRows: `They are built again from what the sources still hold${kept.length ? `, but stay as they are in ${joinNames(kept.map(readName))}` : ''}.`,
      },
      ...kept
        .filter(
          ({ gained, text }) =>
            gained.length && !/SCD_TYPE_2|INCREMENTAL_UNMANAGED|\bdisable_restatement["']?[\s=:]+true\b/i.test(text),
        )
        .map(
          (model): RepoStep => ({
            kind: 'backfill',
            phase: 'fill',
            path: model.path,
            text: `${readName(model)} is forward-only, so the plan fills ${joinNames(model.gained)} only in new rows. Restate it if history matters.`,
            command: `${plan} --restate-model ${shellWord(readName(model))}`,
            oldRows: `Null in ${joinNames(model.gained)}, unless it is restated.`,
          }),
        ),
    ];
  });
};
