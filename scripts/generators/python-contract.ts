import { LAST_ERROR, SECRET_KEY } from '../../src/contract/errors';

export const pythonContract =
  (): string => `"""Written by \`npm run generate\` from src/contract/errors.ts."""

SECRET_KEY = ${JSON.stringify(SECRET_KEY.source)}
LAST_ERROR = ${JSON.stringify(LAST_ERROR)}
`;
