export { default } from '../init/index.js';
