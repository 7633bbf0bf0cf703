export { dev as default } from '../host/index.js';
