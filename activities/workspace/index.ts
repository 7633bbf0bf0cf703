export { readTemplates } from './templates.js';
export { type OpenWorkspace, openWorkspace } from './workspace-file.js';
