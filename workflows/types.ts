// Temporal finds a workflow type by the name of its export. These were released as exports; a later template needs no
// line here, since the default export finds it by name.
import { defineWorkflow } from './orchestrator.js';
import { BUILT_IN } from './templates/index.js';

/** Runs the template that the request names, from the workspace's own folder. */
export const workspaceTemplate = defineWorkflow(undefined);

export const fieldOnboarding = defineWorkflow(BUILT_IN.fieldOnboarding);
export const eventOnboarding = defineWorkflow(BUILT_IN.eventOnboarding);
export const pipelineMigration = defineWorkflow(BUILT_IN.pipelineMigration);
export const propagateField = defineWorkflow(BUILT_IN.propagateField);
export const deriveField = defineWorkflow(BUILT_IN.deriveField);
export const renameField = defineWorkflow(BUILT_IN.renameField);
export const widenType = defineWorkflow(BUILT_IN.widenType);
export const addEnumValue = defineWorkflow(BUILT_IN.addEnumValue);
export const deprecateField = defineWorkflow(BUILT_IN.deprecateField);
export const removeField = defineWorkflow(BUILT_IN.removeField);
export const backfill = defineWorkflow(BUILT_IN.backfill);
export const onboardTable = defineWorkflow(BUILT_IN.onboardTable);
export const deprecateEvent = defineWorkflow(BUILT_IN.deprecateEvent);
export const documentColumns = defineWorkflow(BUILT_IN.documentColumns);
export const classifyPersonalData = defineWorkflow(BUILT_IN.classifyPersonalData);
export const addTests = defineWorkflow(BUILT_IN.addTests);
export const addMonitor = defineWorkflow(BUILT_IN.addMonitor);
export const impactReport = defineWorkflow(BUILT_IN.impactReport);
export const driftReport = defineWorkflow(BUILT_IN.driftReport);
export const reviewBranch = defineWorkflow(BUILT_IN.reviewBranch);
export const validateBranch = defineWorkflow(BUILT_IN.validateBranch);
