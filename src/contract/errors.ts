/** What the constructs and the Python package agree on. `npm run generate` copies it to `python/cdktf_google_tpu/_contract.py`. */

/** An error does not repeat the value of a key that matches this. */
export const SECRET_KEY = /token|cred|secret|passw|private/i;

/** Under Python, the last line of an error's stack is this and then its problems as JSON. */
export const PROBLEMS_MARK = 'TpuProblems: ';
