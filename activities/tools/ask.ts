import { z } from 'zod';
import { tool } from './tool.js';

export const ask = tool(
  'ask',
  'Asks the person who made the request, which may take days. Only for what neither the request nor the code can tell you.',
  z.object({ question: z.string().trim().min(1).max(2000) }),
  async (turn, { question }) => {
    turn.question = [turn.question, question].filter(Boolean).join('\n');
    return 'Asked. The answer follows.';
  },
);
