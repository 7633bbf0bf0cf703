import { kebabCase } from 'change-case';
import { BadInput, didYouMean } from '../../../contracts/bad-input.js';
import type { Template } from '../../../contracts/template.js';

/** The template of that name, however it is cased: `fieldOnboarding` and `Field Onboarding` are `field-onboarding`. */
export function findTemplate(written: unknown, templates: Template[], where: string): Template {
  const names = templates.map(({ name }) => name);
  const all = ` The templates are: ${names.join(', ')}.`;
  if (typeof written !== 'string' || !written.trim()) throw new BadInput(`${where}: template: is missing.${all}`);
  const wanted = kebabCase(written.slice(0, 100));
  const template = templates.find(({ name }) => kebabCase(name) === wanted);
  if (template) return template;
  const advice = didYouMean(wanted, names) || all;
  throw new BadInput(`${where}: template: there is no template ${JSON.stringify(written.slice(0, 100))}.${advice}`);
}
