export { discover } from './discover.js';
export { findFieldLists } from './fields.js';
export { readHistory } from './history.js';
