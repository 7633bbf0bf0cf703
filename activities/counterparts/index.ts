/**
 * What a new event or table needs: a counterpart of each file, declaration, registration and route that its precedent
 * has. A parser shows what is the precedent's own, and its siblings show what is a convention.
 */
export { type Drafted, draftParts } from './draft.js';
export { listParts, type Part } from './parts.js';
