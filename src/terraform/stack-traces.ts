/** A generated class records a stack trace for each of its nested blocks, and formatting those is most of its cost. This uses V8's documented hook. */
export function withoutStackTraces<T>(construct: () => T): T {
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = (error, frames) =>
    error instanceof Error ? [error, ...frames].join('\n    at ') : '';
  try {
    return construct();
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}
