export { default } from '../stats/index.js';
