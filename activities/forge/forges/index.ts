import type { ForgeKind } from '../../../contracts/workspace.js';
import type { Provider } from '../driver/forge.js';
import { gitea } from './gitea.js';
import { github } from './github/index.js';
import { gitlab } from './gitlab.js';

/** GitHub is last, since a repository that has moved away often keeps its `.github`. */
export const FORGES: Record<ForgeKind, Provider> = { gitea, gitlab, github };
