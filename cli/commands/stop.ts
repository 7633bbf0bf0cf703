export { stop as default } from '../host/index.js';
