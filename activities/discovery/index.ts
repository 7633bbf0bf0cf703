export { discover } from './discover.js';
export { fieldsOf } from './fields.js';
export { historyOf } from './history.js';
