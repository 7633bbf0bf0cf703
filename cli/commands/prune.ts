export { default } from '../prune/index.js';
