/** Runs before each test file. A hook in a module that files import would hold only for the first of a process. */
import { afterAll, afterEach } from 'vitest';
import { stopHosts } from '../cli/fixture.js';
import { removeScratch } from './repos.js';

afterEach(stopHosts);
afterAll(removeScratch);
