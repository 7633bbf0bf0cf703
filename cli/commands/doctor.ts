export { default } from '../doctor/index.js';
