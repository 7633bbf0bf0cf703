import { createRequire } from 'node:module';
import { dirname } from 'node:path';

export const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve('fieldwork/package.json'));
