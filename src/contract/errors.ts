/** What the constructs and the Python package agree on. `npm run generate` copies it to `python/cdktf_google_tpu/_contract.py`. */

/** An error does not repeat the value of a key that matches this. */
export const SECRET_KEY = /token|cred|secret|passw|private/i;

/** A static property of `TpuChecks` that only jsii's runtime knows. It has the latest error's message and problems as JSON. */
export const LAST_ERROR = 'lastError';
