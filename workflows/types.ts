// Temporal finds a workflow type by the name of its export. These were released as exports; a later template needs no
// line here, since the default export finds it by name.
import { workflowOf } from './orchestrator.js';
import { BUILT_IN } from './templates/index.js';

/** Runs the template that the request names, from the workspace's own folder. */
export const workspaceTemplate = workflowOf(undefined);

export const fieldOnboarding = workflowOf(BUILT_IN.fieldOnboarding);
export const eventOnboarding = workflowOf(BUILT_IN.eventOnboarding);
export const pipelineMigration = workflowOf(BUILT_IN.pipelineMigration);
export const propagateField = workflowOf(BUILT_IN.propagateField);
export const deriveField = workflowOf(BUILT_IN.deriveField);
export const renameField = workflowOf(BUILT_IN.renameField);
export const widenType = workflowOf(BUILT_IN.widenType);
export const addEnumValue = workflowOf(BUILT_IN.addEnumValue);
export const deprecateField = workflowOf(BUILT_IN.deprecateField);
export const removeField = workflowOf(BUILT_IN.removeField);
export const backfill = workflowOf(BUILT_IN.backfill);
export const onboardTable = workflowOf(BUILT_IN.onboardTable);
export const deprecateEvent = workflowOf(BUILT_IN.deprecateEvent);
export const documentColumns = workflowOf(BUILT_IN.documentColumns);
export const classifyPersonalData = workflowOf(BUILT_IN.classifyPersonalData);
export const addTests = workflowOf(BUILT_IN.addTests);
export const addMonitor = workflowOf(BUILT_IN.addMonitor);
export const impactReport = workflowOf(BUILT_IN.impactReport);
export const driftReport = workflowOf(BUILT_IN.driftReport);
export const reviewBranch = workflowOf(BUILT_IN.reviewBranch);
export const validateBranch = workflowOf(BUILT_IN.validateBranch);
