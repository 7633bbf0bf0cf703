import { chooseModel, nameKeyVariable, nameUrlVariable } from '../../activities/model/settings.js';
import type { OpenWorkspace } from '../../activities/workspace/index.js';
import { readSpecialists } from '../../activities/workspace/pages.js';
import { didYouMean } from '../../contracts/bad-input.js';
import type { ModelSettings } from '../../contracts/settings.js';
import { type Diagnosis, examine, note } from './diagnosis.js';
import { checkModel } from './machine.js';

/** The worker's model, and then that of each specialist who has another model or effort. */
export function examineModels(model: ModelSettings | undefined, opened?: OpenWorkspace): Promise<Diagnosis>[] {
  const owners = model ? Object.keys({ ...model.namesBySpecialist, ...model.effortsBySpecialist }) : [];
  const examineOwn = (owner: string) =>
    examine(
      `model ${owner}`,
      async () => {
        const known = (await readSpecialists(opened?.folder)).map(({ name }) => name);
        const specialist = owner.replace(/:.*/, '');
        if (known.includes(specialist)) return checkModel(model && chooseModel(model, owner));
        const mend = `Correct it, unless another workspace has that one.${didYouMean(specialist, known)}`;
        return note(`There is no specialist "${specialist}".`, mend);
      },
      'Check FIELDWORK_MODEL_BY_SPECIALIST and FIELDWORK_MODEL_EFFORT_BY_SPECIALIST.',
    );
  const mend = model && `Check FIELDWORK_MODEL, ${nameUrlVariable(model)} and ${nameKeyVariable(model)}.`;
  return [examine('model', () => checkModel(model), mend), ...owners.map(examineOwn)];
}
