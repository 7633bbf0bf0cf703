export { default } from '../mcp/index.js';
