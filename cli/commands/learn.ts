export { default } from '../learn/index.js';
