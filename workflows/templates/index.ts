import { WORKSPACE_TEMPLATE } from '../../contracts/run.js';
import { addEnumValue } from './add-enum-value.js';
import { addMonitor } from './add-monitor.js';
import { addTests } from './add-tests.js';
import { backfill } from './backfill.js';
import { classifyPersonalData } from './classify-personal-data.js';
import { deprecateEvent } from './deprecate-event.js';
import { deprecateField } from './deprecate-field.js';
import { deriveField } from './derive-field.js';
import { documentColumns } from './document-columns.js';
import { driftReport } from './drift-report.js';
import { eventOnboarding } from './event-onboarding.js';
import { fieldOnboarding } from './field-onboarding.js';
import { impactReport } from './impact-report.js';
import { onboardTable } from './onboard-table.js';
import { pipelineMigration } from './pipeline-migration.js';
import { propagateField } from './propagate-field.js';
import { removeField } from './remove-field.js';
import { renameField } from './rename-field.js';
import { reviewBranch } from './review-branch.js';
import { validateBranch } from './validate-branch.js';
import { widenType } from './widen-type.js';

export const BUILT_IN = {
  fieldOnboarding,
  eventOnboarding,
  pipelineMigration,
  propagateField,
  deriveField,
  renameField,
  widenType,
  addEnumValue,
  deprecateField,
  removeField,
  backfill,
  onboardTable,
  deprecateEvent,
  documentColumns,
  classifyPersonalData,
  addTests,
  addMonitor,
  impactReport,
  driftReport,
  reviewBranch,
  validateBranch,
};

export const TEMPLATES = Object.values(BUILT_IN);

export const BUILT_IN_NAMES = {
  templates: TEMPLATES.map(({ name }) => name),
  stages: [...new Set(TEMPLATES.flatMap(({ stages }) => stages.map(({ name }) => name)))],
};

export const getWorkflowType = (template: string) =>
  Object.entries(BUILT_IN).find(([, { name }]) => name === template)?.[0] ?? WORKSPACE_TEMPLATE;
