export { default } from '../review/index.js';
