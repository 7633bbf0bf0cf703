import type { ForgeKind } from '../../contracts/workspace.js';
import type { Kind } from './forge.js';
import { gitea } from './gitea.js';
import { github } from './github.js';
import { gitlab } from './gitlab.js';

/** GitHub is last, since a repository that has moved away often keeps its `.github`. */
export const KINDS: Record<ForgeKind, Kind> = { gitea, gitlab, github };
