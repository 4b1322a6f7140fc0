"""Written by `npm run generate` from src/contract/errors.ts."""

SECRET_KEY = "token|cred|secret|passw|private"
LAST_ERROR = "lastError"
