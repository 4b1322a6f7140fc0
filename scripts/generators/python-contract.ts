import { PROBLEMS_MARK, SECRET_KEY } from '../../src/contract/errors';

export const pythonContract =
  (): string => `"""Written by \`npm run generate\` from src/contract/errors.ts."""

SECRET_KEY = ${JSON.stringify(SECRET_KEY.source)}
PROBLEMS_MARK = ${JSON.stringify(PROBLEMS_MARK)}
`;
