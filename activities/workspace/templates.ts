import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { canEdit, type Specialist } from '../../contracts/specialist.js';
import { goalName, type Template, type TemplateSource, template } from '../../contracts/template.js';
import { filesByName, readSpecialists } from './pages.js';
import { readText } from './text-file.js';
import { parseYaml } from './yaml.js';

/** The built-in templates and the workspace's own, each with the inputs that its specialists require. */
export async function readTemplates(folder: string | undefined, builtIn: TemplateSource[]): Promise<Template[]> {
  const specialists = await readSpecialists(folder);
  const templates = new Map(builtIn.map((source) => [source.name, { place: source.name, ...template.parse(source) }]));
  for (const file of (await filesByName('templates', /\.(ya?ml|json)$/, folder)).values()) {
    const own = parseYaml(template, await readText(file), file);
    templates.set(own.name, { place: file, ...own });
  }
  return [...templates.values()].map(({ place, ...each }) => withSpecialists(each, specialists, place));
}

function withSpecialists(source: Template, all: Specialist[], place: string): Template {
  const fail = (key: string, problem: string) => new BadInput(`${place}: ${key}: ${problem}`);
  const specialists = source.stages.flatMap((stage, index) => {
    const idle = Object.keys(stage.tasks).find((name) => !stage.specialists.includes(name));
    if (idle) throw fail(`stages[${index}].tasks`, `"${idle}" is not among this stage's specialists. Add it there.`);
    return stage.specialists.map((name) => {
      const specialist = all.find((each) => each.name === name);
      if (specialist) return specialist;
      const advice =
        didYouMean(
          name,
          all.map((each) => each.name),
        ) || ` Write specialists/${name}.md.`;
      throw fail(`stages[${index}].specialists`, `there is no specialist "${name}".${advice}`);
    });
  });
  if (!source.mustHold && !source.alreadyThere.rule)
    throw fail('mustHold', `is missing. Use one of: ${goalName.options.join(', ')}.`);
  const owner = specialists.find(({ name }) => name === source.owner);
  if (!owner || (!source.report && !canEdit(owner))) {
    throw fail('owner', `"${source.owner}" cannot own files. Name a specialist of one of the stages that can edit.`);
  }
  const inputs: Template['inputs'] = Object.assign(
    {},
    source.inputs,
    ...specialists.map((each) => each.inputs),
    source.inputs,
  );
  for (const { search } of [source, ...source.variants]) {
    const unknown = [search?.follow, search?.adds].find((name) => name !== undefined && !(name in inputs));
    if (unknown) throw fail('search', `"${unknown}" is not an input. Use one of: ${Object.keys(inputs).join(', ')}.`);
  }
  return { ...source, inputs };
}
