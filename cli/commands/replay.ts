export { default } from '../replay/index.js';
