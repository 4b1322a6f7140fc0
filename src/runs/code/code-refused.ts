import type { ErrorCode } from '../../validation/codes';

export class CodeRefused extends Error {
  constructor(
    public readonly code: ErrorCode,
    remedy: string,
  ) {
    super(remedy);
  }
}
