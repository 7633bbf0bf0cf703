import { join } from 'node:path';
import { PACKAGE_ROOT } from '../activities/workspace/package-root.js';

export const WORKFLOW_BUNDLE = join(PACKAGE_ROOT, 'dist/workflow-bundle.js');
