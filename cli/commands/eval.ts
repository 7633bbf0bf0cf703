export { default } from '../eval/index.js';
